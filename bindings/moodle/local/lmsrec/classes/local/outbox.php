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
 * The table of signals that wait to be collected.
 *
 * It has no cursor: each row is deleted by its own id once it is dealt with, so one that commits late,
 * with a lower id, is simply found next time.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class outbox {
    /** @var string The table. */
    public const TABLE = 'local_lmsrec_outbox';

    /**
     * Adds signals with one insert.
     *
     * @param signal[] $signals
     */
    public static function append(array $signals): void {
        global $DB;
        $DB->insert_records(self::TABLE, array_map('get_object_vars', $signals));
    }

    /**
     * The oldest signals that meet some conditions.
     *
     * @param int $limit
     * @param array $conditions
     * @return signal[] By id.
     */
    public static function read(int $limit, array $conditions = []): array {
        global $DB;
        return array_map(
            fn(\stdClass $row): signal
                => new signal(
                    $row->kind,
                    $row->userid,
                    $row->courseid,
                    $row->timecreated,
                    $row->itemid,
                    $row->objectid,
                    $row->state,
                ),
            $DB->get_records(self::TABLE, $conditions, 'id', '*', 0, $limit),
        );
    }

    /**
     * Deletes signals.
     *
     * @param int[] $ids
     */
    public static function delete(array $ids): void {
        global $DB;
        $DB->delete_records_list(self::TABLE, 'id', $ids);
    }
}
