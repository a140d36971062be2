<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_lmsrec\local;

/**
 * The table of lists, with one row for each learner and place. A place is a course, or 0 for the site.
 *
 * A row holds the "type" of its items and a list for each kind. An item is its id, its reason's code, and the id
 * of the item that the reason names, or 0.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class list_store {
    /** @var string The table. */
    public const TABLE = 'local_lmsrec_list';
    /** @var int The user whose list of courses serves those who have none yet. */
    public const NEWCOMER = 0;
    /** @var int Due because the site or the model has changed. */
    public const ROUTINE = 1;
    /** @var int Due because the learner has done something. */
    public const URGENT = 2;
    /** @var int The lists of those who have been away for longer are made again only when they log in. */
    private const ACTIVE = 60 * DAYSECS;

    /**
     * A learner's stored lists for a place, or null.
     *
     * @param int $userid
     * @param int $courseid
     * @return array|null
     */
    public static function read(int $userid, int $courseid): ?array {
        global $DB;
        $select = 'userid IN (?, ?) AND courseid = ? AND items IS NOT NULL';
        $rows = $DB->get_records_select_menu(self::TABLE, $select, [$userid, self::NEWCOMER, $courseid], '', 'userid, items');
        return json_decode($rows[$userid] ?? $rows[self::NEWCOMER] ?? 'null', true);
    }

    /**
     * Stores fresh lists in a row.
     *
     * @param int $id
     * @param array|null $lists Null deletes the row.
     */
    public static function write(int $id, ?array $lists): void {
        global $DB;
        if ($lists === null) {
            $DB->delete_records(self::TABLE, ['id' => $id]);
        } else {
            $DB->update_record(self::TABLE, ['id' => $id, 'items' => json_encode($lists), 'due' => 0, 'timemodified' => time()]);
        }
    }

    /**
     * The rows to make next: the urgent ones, and then those of the latest visitors.
     *
     * @param int $limit
     * @return \stdClass[]
     */
    public static function due(int $limit): array {
        global $DB;
        $sql = 'SELECT l.id, l.userid, l.courseid
                  FROM {' . self::TABLE . '} l
             LEFT JOIN {user} u ON u.id = l.userid
             LEFT JOIN {' . catalogue::TABLE . '} told ON told.courseid = l.courseid
                 WHERE l.due > 0 AND (l.courseid = 0 OR told.fingerprint IS NOT NULL)
              ORDER BY l.due DESC, COALESCE(u.lastaccess, ?) DESC, l.id';
        return $DB->get_records_sql($sql, [time()], 0, $limit);
    }

    /**
     * Marks lists as due, and adds the rows that are missing. Only the sync task may call this.
     *
     * @param array $pairs Has [$userid][$courseid] for each.
     * @param int $urgency
     */
    public static function mark(array $pairs, int $urgency): void {
        global $DB;
        foreach (array_chunk($pairs, 500, true) as $missing) {
            $ids = $new = [];
            foreach ($DB->get_records_list(self::TABLE, 'userid', array_keys($missing), '', 'id, userid, courseid, due') as $row) {
                if (isset($missing[$row->userid][$row->courseid]) && $row->due < $urgency) {
                    $ids[] = $row->id;
                }
                unset($missing[$row->userid][$row->courseid]);
            }
            foreach ($missing as $userid => $places) {
                foreach (array_keys($places) as $courseid) {
                    $new[] = ['userid' => $userid, 'courseid' => $courseid, 'due' => $urgency];
                }
            }
            $DB->insert_records(self::TABLE, $new);
            if ($ids) {
                [$in, $params] = $DB->get_in_or_equal($ids);
                $DB->set_field_select(self::TABLE, 'due', $urgency, "id $in", $params);
            }
        }
    }

    /**
     * Marks all lists of some learners as urgent.
     *
     * @param int[] $userids
     */
    public static function mark_learners(array $userids): void {
        if ($userids) {
            $pairs = array_replace_recursive(array_fill_keys($userids, [0 => true]), (new scope($userids))->enrolments());
            self::mark($pairs, self::URGENT);
        }
    }

    /**
     * Marks the lists of everyone who has visited lately as due.
     *
     * @param int|null $courseid One place, or null for all.
     */
    public static function mark_all(?int $courseid = null): void {
        global $DB;
        $select = 'due = 0 AND NOT EXISTS (
            SELECT 1 FROM {user} u WHERE u.id = {' . self::TABLE . '}.userid AND u.lastaccess < ? AND u.timecreated < ?)';
        $params = array_fill(0, 2, time() - self::ACTIVE);
        if ($courseid !== null) {
            $select .= ' AND courseid = ?';
            $params[] = $courseid;
        }
        $DB->set_field_select(self::TABLE, 'due', self::ROUTINE, $select, $params);
    }
}
