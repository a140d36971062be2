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
 * Some learners, in one course or in all.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class scope {
    /**
     * Makes a scope.
     *
     * @param array $userids
     * @param int $courseid
     */
    public function __construct(
        /** @var int[] The learners, at least one. */
        public readonly array $userids,
        /** @var int The course, or 0 for all. */
        public readonly int $courseid = 0,
    ) {
    }

    /**
     * The condition on a query's columns.
     *
     * @param string $usercolumn
     * @param string $coursecolumn
     * @return array The SQL and its named parameters.
     */
    public function sql(string $usercolumn, string $coursecolumn): array {
        global $DB;
        [$in, $params] = $DB->get_in_or_equal($this->userids, SQL_PARAMS_NAMED);
        return $this->courseid
            ? ["$usercolumn $in AND $coursecolumn = :scopecourse", $params + ['scopecourse' => $this->courseid]]
            : ["$usercolumn $in", $params];
    }

    /**
     * The rows of a query that ends in a WHERE clause, within this scope.
     *
     * @param string $sql
     * @param string $usercolumn
     * @param string $coursecolumn
     * @param array $params
     * @return \stdClass[] By their first column.
     */
    public function rows(string $sql, string $usercolumn, string $coursecolumn, array $params = []): array {
        global $DB;
        [$within, $own] = $this->sql($usercolumn, $coursecolumn);
        return $DB->get_records_sql("$sql AND $within", $params + $own);
    }

    /**
     * Who is enrolled where, even if suspended.
     *
     * @return array Has [$userid][$courseid] for each.
     */
    public function enrolments(): array {
        $sql = 'SELECT ue.id, ue.userid, e.courseid FROM {user_enrolments} ue, {enrol} e WHERE e.id = ue.enrolid';
        return self::pairs($this->rows($sql, 'ue.userid', 'e.courseid'));
    }

    /**
     * Indexes rows by their userid and courseid.
     *
     * @param iterable $rows
     * @return array Has [$userid][$courseid] for each.
     */
    public static function pairs(iterable $rows): array {
        $pairs = [];
        foreach ($rows as $row) {
            $pairs[$row->userid][$row->courseid] = true;
        }
        return $pairs;
    }
}
