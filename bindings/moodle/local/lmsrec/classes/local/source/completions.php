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
 * Completed and failed activities.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class completions extends source {
    #[\Override]
    public function read(scope $scope): array {
        global $CFG;
        require_once("$CFG->libdir/completionlib.php");
        $sql = 'SELECT c.id, c.userid, c.completionstate, c.timemodified, cm.course, cm.id AS cmid
                  FROM {course_modules_completion} c, {course_modules} cm
                 WHERE cm.id = c.coursemoduleid AND c.completionstate BETWEEN :complete AND :failed';
        $params = ['complete' => COMPLETION_COMPLETE, 'failed' => COMPLETION_COMPLETE_FAIL];
        return array_map(function (\stdClass $row): fact {
            $state = $row->completionstate == COMPLETION_COMPLETE_FAIL ? 'failed' : 'completed';
            return new fact(fact::COMPLETION, $row->userid, $row->course, $row->cmid, $row->timemodified, state: $state);
        }, $scope->rows($sql, 'c.userid', 'cm.course', $params));
    }
}
