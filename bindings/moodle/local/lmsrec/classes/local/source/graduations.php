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
 * Completed courses.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class graduations extends source {
    #[\Override]
    public function read(scope $scope): array {
        $sql = 'SELECT id, userid, course, timecompleted FROM {course_completions} WHERE timecompleted > 0';
        return array_map(
            fn(\stdClass $row): fact => new fact(fact::GRADUATION, $row->userid, $row->course, 0, $row->timecompleted),
            $scope->rows($sql, 'userid', 'course'),
        );
    }
}
