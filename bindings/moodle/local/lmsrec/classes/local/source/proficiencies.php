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
 * Ratings in the competencies of courses.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class proficiencies extends source {
    #[\Override]
    public function read(scope $scope): array {
        $sql = 'SELECT r.id, r.userid, r.courseid, r.proficiency, r.timemodified, link.id AS linkid
                  FROM {competency_usercompcourse} r
                  JOIN {competency_coursecomp} link ON link.courseid = r.courseid AND link.competencyid = r.competencyid
                 WHERE r.proficiency IS NOT NULL';
        return array_map(function (\stdClass $row): fact {
            $state = $row->proficiency ? 'completed' : 'failed';
            return new fact(fact::PROFICIENCY, $row->userid, $row->courseid, $row->linkid, $row->timemodified, state: $state);
        }, $scope->rows($sql, 'r.userid', 'r.courseid'));
    }
}
