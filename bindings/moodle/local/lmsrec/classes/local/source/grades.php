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

namespace local_lmsrec\local\source;

use local_lmsrec\local\fact;
use local_lmsrec\local\scope;

/**
 * Activities' grades and course totals. A hidden one is left out, since a list could give it away.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class grades extends source {
    #[\Override]
    public function read(scope $scope): array {
        $facts = [];
        foreach (self::rows($scope) as $row) {
            if ($row->finalgrade === null || $row->excluded || self::is_hidden($row)) {
                continue;
            }
            // A total's range depends on which of the learner's items have grades.
            $score = $row->cmid
                ? fact::scale($row->finalgrade, $row->grademin, $row->grademax)
                : fact::scale($row->finalgrade, $row->rawgrademin, $row->rawgrademax);
            // When the work was done, so that late marking does not make it the learner's latest step.
            $time = (int) ($row->timecreated ?: $row->timemodified);
            $state = $row->finalgrade < $row->gradepass ? 'failed' : null;
            if ($score !== null) {
                $facts[] = new fact(
                    fact::GRADE,
                    $row->userid,
                    $row->courseid,
                    $row->cmid ?? 0,
                    $time,
                    $row->itemid,
                    $state,
                    $score,
                );
            }
        }
        return $facts;
    }

    /**
     * The activities whose grades are hidden from these learners.
     *
     * @param scope $scope
     * @return array Has [$userid][$cmid] for each.
     */
    public static function hidden(scope $scope): array {
        $hidden = [];
        foreach (array_filter(self::rows($scope), self::is_hidden(...)) as $row) {
            $hidden[$row->userid][(int) $row->cmid] = true;
        }
        return $hidden;
    }

    /**
     * Whether a grade or its item is hidden, for good (1) or until a time.
     *
     * @param \stdClass $row
     * @return bool
     */
    private static function is_hidden(\stdClass $row): bool {
        return $row->hidden == 1 || $row->itemhidden == 1 || max($row->hidden, $row->itemhidden) > time();
    }

    /**
     * The grades with their items.
     *
     * @param scope $scope
     * @return \stdClass[]
     */
    private static function rows(scope $scope): array {
        $sql = "SELECT g.id, g.userid, g.itemid, g.finalgrade, g.rawgrademin, g.rawgrademax, g.hidden, g.excluded,
                       g.timecreated, g.timemodified,
                       i.courseid, i.grademin, i.grademax, i.gradepass, i.hidden AS itemhidden, cm.id AS cmid
                  FROM {grade_grades} g
                  JOIN {grade_items} i ON i.id = g.itemid
             LEFT JOIN {modules} m ON m.name = i.itemmodule
             LEFT JOIN {course_modules} cm ON cm.module = m.id AND cm.instance = i.iteminstance
                 WHERE (i.itemtype = 'course' OR (i.itemtype = 'mod' AND i.outcomeid IS NULL AND cm.id IS NOT NULL))";
        return $scope->rows($sql, 'g.userid', 'i.courseid');
    }
}
