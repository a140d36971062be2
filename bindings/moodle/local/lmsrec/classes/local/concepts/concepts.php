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

namespace local_lmsrec\local\concepts;

use Lmsrec\Outcome;
use local_lmsrec\local\fact;

/**
 * What is recommended inside a course: activities or competencies.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class concepts {
    /**
     * The type that the settings choose.
     *
     * @return self
     */
    public static function chosen(): self {
        return get_config('local_lmsrec', 'concepts') === 'competency' ? new competencies() : new activities();
    }

    /**
     * The name of this type in the settings, the tables and the web services.
     *
     * @return string
     */
    abstract public function type(): string;

    /**
     * The catalogue rows of a course's concepts.
     *
     * @param outline $outline
     * @param int $series That of the course.
     * @return \Lmsrec\Record[]
     */
    abstract public function catalogue(outline $outline, int $series): array;

    /**
     * The arguments of a record of activity that say what a fact is about and how it ended.
     *
     * @param fact $fact
     * @return array|null Null if it counts for nothing here.
     */
    abstract public function subject(fact $fact): ?array;

    /**
     * The concepts of a course that a learner may see and can enter now.
     *
     * @param \stdClass $course
     * @param int $userid
     * @return concept[] By id.
     */
    abstract public function available(\stdClass $course, int $userid): array;

    /**
     * How the sitting in a fact ended.
     *
     * @param fact $fact
     * @return Outcome
     */
    protected static function outcome(fact $fact): Outcome {
        return match ($fact->state) {
            'completed' => Outcome::Completed,
            'failed' => Outcome::Failed,
            default => Outcome::Viewed,
        };
    }
}
