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
 * The table of facts, from which any node can build the cache.
 *
 * Only the sync task adds rows, and Moodle runs one of it at a time, so ids commit in order and serve as
 * a cursor. A correction is therefore a new row in place of the old one.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class history {
    /** @var string The table. */
    public const TABLE = 'local_lmsrec_history';

    /**
     * Stores facts.
     *
     * @param fact[] $facts
     * @param bool $correct Whether a fact replaces one with its fingerprint. Otherwise the first stays.
     * @return fact[] Those that changed anything.
     */
    public static function save(array $facts, bool $correct): array {
        global $DB;
        $distinct = [];
        foreach ($facts as $fact) {
            $distinct["f$fact->fingerprint"] ??= $fact;
        }
        $changed = [];
        foreach (array_chunk($distinct, 1000, true) as $new) {
            $replaced = [];
            foreach ($DB->get_records_list(self::TABLE, 'fingerprint', array_column($new, 'fingerprint')) as $row) {
                $key = "f$row->fingerprint";
                $old = fact::from_row($row);
                if ($correct ? get_object_vars($old) === get_object_vars($new[$key]) : !$old->retracted) {
                    unset($new[$key]);
                } else {
                    $replaced[] = $row->id;
                }
            }
            if ($replaced) {
                $DB->delete_records_list(self::TABLE, 'id', $replaced);
            }
            $DB->insert_records(self::TABLE, array_map('get_object_vars', $new));
            array_push($changed, ...array_values($new));
        }
        return $changed;
    }

    /**
     * Marks facts as no longer holding.
     *
     * @param fact[] $facts
     * @return fact[] Those that changed anything.
     */
    public static function retract(array $facts): array {
        return self::save(array_map(fn(fact $fact): fact => $fact->retraction(), $facts), true);
    }

    /**
     * The facts that meet a condition.
     *
     * @param string $select It may call the table "h".
     * @param array $params
     * @param int $limit 0 for all.
     * @param string $sort
     * @return fact[] By id.
     */
    public static function find(string $select, array $params, int $limit = 0, string $sort = 'id'): array {
        global $DB;
        $sql = 'SELECT h.* FROM {' . self::TABLE . "} h WHERE $select ORDER BY $sort";
        return array_map(fact::from_row(...), $DB->get_records_sql($sql, $params, 0, $limit));
    }

    /**
     * Deletes the retractions that the cache has been told of.
     *
     * @param int $cursor
     */
    public static function drop_retractions(int $cursor): void {
        global $DB;
        $DB->delete_records_select(self::TABLE, 'retracted = 1 AND id <= ?', [$cursor]);
    }
}
