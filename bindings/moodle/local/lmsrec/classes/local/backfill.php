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
 * Reads what the site did before the plugin was there: first the sources, user by user, and then the log.
 *
 * Each step commits together with its place, so it can stop anywhere.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class backfill {
    /** @var string The log. */
    private const LOG = 'logstore_standard_log';
    /** @var int The rows of the log in one step. */
    private const ROWS = 5000;

    /** @var recorder Writes the history. */
    private readonly recorder $recorder;

    /**
     * Makes a backfill for one run of a task.
     */
    public function __construct() {
        $this->recorder = new recorder(list_store::ROUTINE);
    }

    /**
     * How far it is.
     *
     * @return array The last "user" that was read, or null after all; the last "row" of the log, and its "first" and "last".
     */
    public static function place(): array {
        global $DB;
        $place = state::get('backfill');
        if ($place) {
            return $place;
        }
        $exists = $DB->get_manager()->table_exists(self::LOG);
        $log = $exists ? $DB->get_record_sql('SELECT MIN(id) AS low, MAX(id) AS high FROM {' . self::LOG . '}') : null;
        $before = max(0, ($log->low ?? 0) - 1);
        return ['user' => 0, 'row' => $before, 'first' => $before, 'last' => (int) ($log->high ?? 0), 'finished' => false];
    }

    /**
     * Has the sources read again, for what changes without an event.
     */
    public static function repeat(): void {
        $place = self::place();
        if ($place['user'] === null) {
            state::set('backfill', ['user' => 0] + $place);
        }
    }

    /**
     * Reads a little.
     *
     * @return bool Whether there is more.
     */
    public function step(): bool {
        global $DB;
        $place = self::place();
        $transaction = $DB->start_delegated_transaction();
        if ($place['user'] !== null) {
            $place['user'] = $this->read_users($place['user']);
        } else if ($place['row'] < $place['last']) {
            $place['row'] = $this->read_log($place['row'], $place['last']);
        }
        $more = $place['user'] !== null || $place['row'] < $place['last'];
        if (!$more && !$place['finished']) {
            $place['finished'] = true;
            list_store::mark_all();
        }
        state::set('backfill', $place);
        $transaction->allow_commit();
        return $more;
    }

    /**
     * Reads the sources for the next users.
     *
     * @param int $after
     * @return int|null The last of them, or null if there were none.
     */
    private function read_users(int $after): ?int {
        global $DB;
        $userids = array_keys(
            $DB->get_records_select('user', 'id > ? AND deleted = 0', [$after], 'id', 'id', 0, collector::LEARNERS),
        );
        if (!$userids) {
            return null;
        }
        $this->recorder->compare(new scope($userids));
        return end($userids);
    }

    /**
     * Reads views, submissions and past enrolments from the next rows of the log.
     *
     * @param int $after
     * @param int $last
     * @return int The last id that is dealt with.
     */
    private function read_log(int $after, int $last): int {
        global $DB;
        $select = "id > ? AND id <= ? AND (
                       (target = 'course_module' AND action = 'viewed')
                    OR (target = 'assessable' AND action = 'submitted')
                    OR (target = 'user_enrolment' AND action IN ('created', 'deleted')))";
        $fields = 'id, target, action, objectid, contextlevel, contextinstanceid, userid, courseid, relateduserid,
                   anonymous, other, timecreated, realuserid';
        // A range of ids bounds the work, however few of its rows are wanted.
        $first = $DB->get_field_select(self::LOG, 'MIN(id)', 'id > ?', [$after]) ?? $last;
        $end = min($last, $first + self::ROWS - 1);
        $signals = [];
        foreach ($DB->get_records_select(self::LOG, $select, [$after, $end], 'id', $fields) as $row) {
            $row->other = $row->target === 'user_enrolment' ? \logstore_standard\log\store::decode_other($row->other) : null;
            $signals[] = signal::from_event((array) $row, !empty($row->realuserid));
        }
        $this->recorder->note(array_filter($signals));
        return $end;
    }
}
