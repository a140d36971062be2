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

namespace local_lmsrec;

use local_lmsrec\local\outbox;
use local_lmsrec\local\signal;

/**
 * Notes events in the outbox, with one insert and no other query.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class observer {
    /**
     * Notes one event.
     *
     * @param \core\event\base $event
     */
    public static function observe(\core\event\base $event): void {
        try {
            $signal = signal::from_event($event->get_data(), \core\session\manager::is_loggedinas());
            if ($signal) {
                outbox::append([$signal]);
            }
        } catch (\Throwable $fault) {
            // Moodle calls observers as soon as their files exist, which is before their tables do.
            if (get_config('local_lmsrec', 'version')) {
                debugging("local_lmsrec missed {$event->eventname}: {$fault->getMessage()}", DEBUG_DEVELOPER);
            }
        }
    }
}
