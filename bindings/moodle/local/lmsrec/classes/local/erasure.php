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

use Lmsrec\Engine;

/**
 * Erases what is held on a learner, a course, or a learner in a course.
 *
 * Any node erases from the database at once. The cache is on the working node, so a request also waits in a
 * table for that node's next sync.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class erasure {
    /** @var string The requests that wait. */
    public const TABLE = 'local_lmsrec_erasure';
    /** @var string[] The tables with personal data. Each has a userid and a courseid. */
    public const PERSONAL = [outbox::TABLE, history::TABLE, list_store::TABLE, feedback::TABLE];
    /** @var int The requests of one step. */
    private const BATCH = 1000;

    /**
     * Erases from the database, and asks for the same in the cache.
     *
     * @param int $userid 0 for everyone in the course.
     * @param int $courseid 0 for all of the user's data.
     */
    public static function request(int $userid, int $courseid): void {
        global $DB;
        $conditions = array_filter(['userid' => $userid, 'courseid' => $courseid]);
        if (!$conditions) {
            throw new \coding_exception('An erasure needs a user or a course');
        }
        $transaction = $DB->start_delegated_transaction();
        foreach (self::PERSONAL as $table) {
            $DB->delete_records($table, $conditions);
        }
        // The reasons in a list of courses may name the course.
        if ($userid) {
            $DB->delete_records(list_store::TABLE, ['userid' => $userid, 'courseid' => 0]);
        } else {
            list_store::mark_all(0);
        }
        $DB->insert_record(self::TABLE, ['userid' => $userid, 'courseid' => $courseid, 'timecreated' => time()]);
        $transaction->allow_commit();
    }

    /**
     * Carries out the next waiting requests in the cache. Only the sync task may call this.
     *
     * @param Engine $engine
     * @return bool Whether there may be more.
     */
    public static function step(Engine $engine): bool {
        global $DB;
        $waiting = $DB->get_records(self::TABLE, null, 'courseid, id', '*', 0, self::BATCH);
        if (!$waiting) {
            return false;
        }
        // A call takes as long as copying the cache, for one learner or many, so a step makes one.
        $courseid = reset($waiting)->courseid;
        $requests = array_filter($waiting, fn(\stdClass $request): bool => $request->courseid === $courseid);
        array_map(self::repeat(...), $requests);
        $ids = array_values(array_unique(array_column($requests, 'userid')));
        if (!$courseid) {
            // The cache never takes an erased teacher back, and one who has opted out as a learner may still teach.
            $teaching = staff::teaching(...(new scope($ids))->sql('ra.userid', 'ctx.instanceid'));
            $engine->erase(learners: $ids, teachers: array_values(array_diff($ids, array_keys($teaching))));
            $requests = array_filter($waiting, fn(\stdClass $request): bool => in_array($request->userid, $ids));
        } else if (in_array(0, $ids)) {
            $engine->erase(course: $courseid, everyone: true);
        } else {
            $engine->erase(learners: $ids, course: $courseid);
        }
        $DB->delete_records_list(self::TABLE, 'id', array_keys($requests));
        return true;
    }

    /**
     * Deletes what a sync wrote while the request was being made on another node.
     *
     * @param \stdClass $request
     */
    private static function repeat(\stdClass $request): void {
        global $DB;
        $conditions = array_filter(['userid' => (int) $request->userid, 'courseid' => (int) $request->courseid]);
        $select = implode(' AND ', array_map(fn(string $column): string => "$column = :$column", array_keys($conditions)));
        $DB->delete_records_select(
            history::TABLE,
            "$select AND timeoccurred <= :time",
            $conditions + ['time' => $request->timecreated],
        );
        $DB->delete_records(list_store::TABLE, $conditions);
    }
}
