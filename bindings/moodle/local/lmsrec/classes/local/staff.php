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
 * Who counts as staff: administrators, and those who hold one of the staff roles anywhere.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class staff {
    /**
     * All staff.
     *
     * @return int[]
     */
    public static function everyone(): array {
        global $CFG, $DB;
        [$roles, $params] = self::roles_sql();
        $holders = $DB->get_fieldset_sql("SELECT DISTINCT userid FROM {role_assignments} WHERE roleid $roles", $params);
        return array_unique(array_map('intval', [...$holders, ...explode(',', $CFG->siteadmins)]));
    }

    /**
     * Those who hold a staff role in a course itself.
     *
     * @param string $select
     * @param array $params
     * @return array Has [$userid][$courseid] for each.
     */
    public static function teaching(string $select, array $params): array {
        global $DB;
        [$from, $own] = self::assignments_sql();
        $sql = "SELECT ra.id, ra.userid, ctx.instanceid AS courseid $from AND $select ORDER BY ra.userid";
        return scope::pairs($DB->get_records_sql($sql, $params + $own));
    }

    /**
     * The condition that the user in one column teaches the course in another.
     *
     * @param string $usercolumn
     * @param string $coursecolumn
     * @return array The SQL and its named parameters.
     */
    public static function teaches_sql(string $usercolumn, string $coursecolumn): array {
        [$from, $params] = self::assignments_sql();
        return ["EXISTS (SELECT 1 $from AND ra.userid = $usercolumn AND ctx.instanceid = $coursecolumn)", $params];
    }

    /**
     * Brings the history up to date on which of the users in it are staff.
     */
    public static function sync(): void {
        global $DB;
        $marked = array_column(history::find('retracted = 0 AND kind = ?', [fact::STAFF]), null, 'userid');
        $staff = array_flip(self::everyone());
        history::retract(array_diff_key($marked, $staff));
        foreach (array_chunk(array_keys(array_diff_key($staff, $marked)), 1000) as $userids) {
            [$in, $params] = $DB->get_in_or_equal($userids);
            $known = $DB->get_fieldset_sql('SELECT DISTINCT userid FROM {' . history::TABLE . "} WHERE userid $in", $params);
            history::save(array_map(fn(int $userid): fact => new fact(fact::STAFF, $userid, 0, 0, 0), $known), true);
        }
    }

    /**
     * The FROM and WHERE clauses of staff roles in courses, as "ra" and "ctx".
     *
     * @return array The SQL and its named parameters.
     */
    private static function assignments_sql(): array {
        [$roles, $params] = self::roles_sql();
        $from = 'FROM {role_assignments} ra JOIN {context} ctx ON ctx.id = ra.contextid AND ctx.contextlevel = ' . CONTEXT_COURSE;
        return ["$from WHERE ra.roleid $roles", $params];
    }

    /**
     * The test of a role id.
     *
     * @return array The SQL and its named parameters.
     */
    private static function roles_sql(): array {
        global $DB;
        $roleids = array_map('intval', explode(',', (string) get_config('local_lmsrec', 'staffroles')));
        return $DB->get_in_or_equal($roleids, SQL_PARAMS_NAMED);
    }
}
