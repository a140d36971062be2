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

use local_lmsrec\local\course_access;
use local_lmsrec\local\fact;
use local_lmsrec\local\scope;

/**
 * Present enrolments. Past ones come from events and the log.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class enrolments extends source {
    #[\Override]
    public function read(scope $scope): array {
        $sql = 'SELECT ue.id, ue.userid, ue.timecreated, e.courseid, e.enrol
                  FROM {user_enrolments} ue, {enrol} e
                 WHERE e.id = ue.enrolid';
        return array_map(function (\stdClass $row): fact {
            $origin = self::origin($row->enrol);
            return new fact(fact::ENROLMENT, $row->userid, $row->courseid, 0, $row->timecreated, $row->id, $origin);
        }, $scope->rows($sql, 'ue.userid', 'e.courseid'));
    }

    #[\Override]
    public function is_gone(bool $enrolled): bool {
        return false;
    }

    /**
     * Who decides on an enrolment by a method: "chosen" if the learner does, and otherwise "assigned".
     *
     * @param string $method
     * @return string
     */
    public static function origin(string $method): string {
        return in_array($method, course_access::SELF_SERVICE, true) ? 'chosen' : 'assigned';
    }
}
