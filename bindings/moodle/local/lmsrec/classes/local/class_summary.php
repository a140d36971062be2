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

use local_lmsrec\local\concepts\concepts;

/**
 * Counts what the learners of a course are being pointed to.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class class_summary {
    /** @var int The first entries of a list that count. */
    public const TOP = 3;

    /** @var int The learners who have lists. */
    public readonly int $learners;
    /** @var array[] By concept, the most recommended first: its "concept", and the counts "next", "review" and "dismissed". */
    public readonly array $rows;

    /**
     * Counts, over the concepts that the current user can enter.
     *
     * @param \stdClass $course
     * @param int $groupid 0 for the whole class.
     */
    public function __construct(\stdClass $course, int $groupid) {
        global $DB, $USER;
        $concepts = concepts::chosen();
        $rows = array_map(
            fn(object $concept): array => ['concept' => $concept, 'next' => 0, 'review' => 0, 'dismissed' => 0],
            $concepts->available($course, $USER->id),
        );
        [$enrolled, $params] = get_enrolled_sql(\context_course::instance($course->id), '', $groupid, true);
        [$teaches, $more] = staff::teaches_sql('t.userid', 't.courseid');
        $inclass = "t JOIN ($enrolled) e ON e.id = t.userid WHERE t.courseid = :course AND NOT $teaches";
        $params += $more + ['course' => $course->id, 'type' => $concepts->type()];

        $learners = 0;
        $records = $DB->get_recordset_sql(
            'SELECT t.items FROM {' . list_store::TABLE . "} $inclass AND t.items IS NOT NULL",
            $params,
        );
        foreach ($records as $record) {
            $lists = json_decode($record->items, true);
            if ($lists['type'] === $concepts->type()) {
                $learners++;
                $open = array_keys($rows);
                foreach (['next', 'review'] as $kind) {
                    $ids = array_slice(array_intersect(array_column($lists[$kind], 0), $open), 0, self::TOP);
                    $open = array_diff($open, $ids);
                    foreach ($ids as $id) {
                        $rows[$id][$kind]++;
                    }
                }
            }
        }
        $records->close();

        $sql = 'SELECT t.itemid, COUNT(1) AS total FROM {' . feedback::TABLE . "} $inclass AND t.itemtype = :type
              GROUP BY t.itemid";
        foreach (array_intersect_key($DB->get_records_sql_menu($sql, $params), $rows) as $id => $total) {
            $rows[$id]['dismissed'] = (int) $total;
        }
        $rows = array_filter($rows, fn(array $row): bool => $row['next'] || $row['review'] || $row['dismissed']);
        uasort($rows, fn(array $a, array $b): int => [$b['next'], $b['review']] <=> [$a['next'], $a['review']]);
        $this->learners = $learners;
        $this->rows = $rows;
    }

    /**
     * Checks that the current user may see a course's summary.
     *
     * @param \stdClass $course
     * @return int The group that they have chosen, or 0 for the whole class.
     */
    public static function require_group(\stdClass $course): int {
        $context = \context_course::instance($course->id);
        require_capability('local/lmsrec:viewclass', $context);
        $groupid = (int) groups_get_course_group($course, true);
        if (!$groupid && groups_get_course_groupmode($course) == SEPARATEGROUPS) {
            require_capability('moodle/site:accessallgroups', $context);
        }
        return $groupid;
    }
}
