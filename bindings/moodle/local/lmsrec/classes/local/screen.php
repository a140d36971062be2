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
 * Keeps out of the history what is not a learner's own study.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class screen {
    /** @var array Has a key for each member of staff. */
    private readonly array $staff;

    /**
     * Reads who is staff.
     */
    public function __construct() {
        $this->staff = array_flip(staff::everyone());
    }

    /**
     * The facts to keep.
     *
     * @param fact[] $facts
     * @return fact[]
     */
    public function keep(array $facts): array {
        if (!$facts) {
            return [];
        }
        $users = consent::given(array_column($facts, 'userid'));
        $courses = self::existing('course', array_column($facts, 'courseid'));
        unset($courses[SITEID]);
        $activities = self::existing('course_modules', array_column($facts, 'itemid'));

        $staff = array_intersect_key($users, $this->staff);
        $teaching = $enrolled = [];
        if ($staff) {
            $scope = new scope(array_keys($staff));
            $teaching = staff::teaching(...$scope->sql('ra.userid', 'ctx.instanceid'));
            $enrolled = $scope->enrolments();
        }
        // Staff study only where they are enrolled and do not teach.
        $isatwork = fn(fact $fact): bool => isset($staff[$fact->userid])
            && !in_array($fact->kind, fact::FEEDBACK, true)
            && (isset($teaching[$fact->userid][$fact->courseid]) || !isset($enrolled[$fact->userid][$fact->courseid]));

        return array_filter($facts, fn(fact $fact): bool => isset($users[$fact->userid], $courses[$fact->courseid])
            && (!$fact->is_of_activity() || isset($activities[$fact->itemid]))
            && !$isatwork($fact));
    }

    /**
     * Those of some ids that a table has.
     *
     * @param string $table
     * @param int[] $ids At least one.
     * @return array Has a key for each.
     */
    private static function existing(string $table, array $ids): array {
        global $DB;
        [$in, $params] = $DB->get_in_or_equal(array_unique($ids));
        return array_flip($DB->get_fieldset_select($table, 'id', "id $in", $params));
    }
}
