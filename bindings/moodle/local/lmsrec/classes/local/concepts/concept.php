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

/**
 * An activity or a competency that one learner can study now.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class concept {
    /**
     * Makes a concept.
     *
     * @param string $name
     * @param array $activities
     */
    public function __construct(
        /** @var string Its name, unformatted. */
        public readonly string $name,
        /** @var \cm_info[] The activities that teach it and that the learner can enter, in order. At least one. */
        public readonly array $activities,
    ) {
    }

    /**
     * Where to study it: the first of its activities that the learner has not completed, or else the first.
     *
     * @param int $userid
     * @return \cm_info
     */
    public function entrance(int $userid): \cm_info {
        if (count($this->activities) > 1) {
            $completion = new \completion_info($this->activities[0]->get_course());
            foreach ($this->activities as $cm) {
                $state = $completion->is_enabled($cm) ? $completion->get_data($cm, true, $userid)->completionstate : null;
                if (!in_array($state, [COMPLETION_COMPLETE, COMPLETION_COMPLETE_PASS])) {
                    return $cm;
                }
            }
        }
        return $this->activities[0];
    }
}
