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
 * Reads one kind of fact from the tables that hold it now.
 *
 * New events, regrades, deletions, resets and the backfill all come down to comparing this with the history.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class source {
    /**
     * The facts that hold now.
     *
     * @param scope $scope
     * @return fact[]
     */
    abstract public function read(scope $scope): array;

    /**
     * Whether a fact that is no longer in the tables has ceased to hold.
     *
     * Unenrolling a learner deletes their grades, and a reset for the next class deletes the rest. Neither
     * undoes what they did, and the model learns from it.
     *
     * @param bool $enrolled Whether the learner is still in the course.
     * @return bool
     */
    public function is_gone(bool $enrolled): bool {
        return $enrolled;
    }

    /**
     * All sources.
     *
     * @return source[] By the kind of their facts.
     */
    public static function all(): array {
        return [
            fact::ENROLMENT => new enrolments(),
            fact::GRADUATION => new graduations(),
            fact::COMPLETION => new completions(),
            fact::GRADE => new grades(),
            fact::ATTEMPT => new attempts(),
            fact::EXCHANGE => new exchanges(),
            fact::PROFICIENCY => new proficiencies(),
            fact::DISMISSED => new dismissals(),
        ];
    }
}
