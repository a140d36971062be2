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

namespace local_lmsrec\check;

use core\check\result;

/**
 * Whether the models are trained when they are due. An old model on a quiet site is no fault.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class modelage extends check {
    /** @var int A model is due after a week at the latest, if there are new events. */
    private const OVERDUE = 2 * WEEKSECS;

    #[\Override]
    protected function judge(array $sync): result {
        $trained = array_column($sync['models'] ?? [], 'trained_at', 'task');
        if (!$trained) {
            return $this->say(result::INFO, 'none');
        }
        $ages = array_map(fn(int $milliseconds): int => max(1, time() - intdiv($milliseconds, 1000)), $trained);
        $overdue = max([0, ...array_values(array_intersect_key($ages, $sync['training_due']))]);
        return $overdue > self::OVERDUE
            ? $this->say(result::WARNING, 'overdue', ['age' => format_time($overdue)])
            : $this->say(result::OK, 'ok', ['age' => format_time(max($ages))]);
    }
}
