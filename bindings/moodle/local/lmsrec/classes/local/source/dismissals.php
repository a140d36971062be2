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
 * What learners are not interested in.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class dismissals extends source {
    #[\Override]
    public function read(scope $scope): array {
        return array_map(fn(\stdClass $row): fact => new fact(
            fact::DISMISSED,
            $row->userid,
            $row->courseid,
            $row->itemid,
            $row->timecreated,
            $row->itemtype,
            $row->itemtype,
        ), $scope->rows('SELECT * FROM {local_lmsrec_dismissal} WHERE 1 = 1', 'userid', 'courseid'));
    }

    #[\Override]
    public function is_gone(bool $enrolled): bool {
        return true;
    }
}
