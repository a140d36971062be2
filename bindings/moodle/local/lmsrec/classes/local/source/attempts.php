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
 * Finished attempts at quizzes.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class attempts extends source {
    #[\Override]
    public function read(scope $scope): array {
        if (!\core_component::get_component_directory('mod_quiz')) {
            return [];
        }
        $sql = "SELECT a.id, a.userid, a.timestart, a.timefinish, a.sumgrades, q.sumgrades AS most, q.course, cm.id AS cmid
                  FROM {quiz_attempts} a
                  JOIN {quiz} q ON q.id = a.quiz
                  JOIN {modules} m ON m.name = 'quiz'
                  JOIN {course_modules} cm ON cm.module = m.id AND cm.instance = q.id
                 WHERE a.state IN ('submitted', 'finished') AND a.preview = 0";
        $rows = $scope->rows($sql, 'a.userid', 'q.course');
        // A quiz hides its grade item while its review options hide the marks.
        $hidden = $rows ? grades::hidden($scope) : [];
        return array_map(fn(\stdClass $row): fact => new fact(
            fact::ATTEMPT,
            $row->userid,
            $row->course,
            $row->cmid,
            $row->timefinish,
            $row->id,
            score: $row->sumgrades === null || isset($hidden[$row->userid][$row->cmid])
                ? null
                : fact::scale($row->sumgrades, 0, $row->most),
            seconds: max(0, $row->timefinish - $row->timestart),
        ), $rows);
    }
}
