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

namespace local_lmsrec\task;

use local_lmsrec\local\backfill;
use local_lmsrec\local\catalogue;

/**
 * Has the sync task look again at what changes without an event, such as a grade that was hidden until today.
 *
 * It only sets marks, so any node may run it.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class recheck extends \core\task\scheduled_task {
    #[\Override]
    public function get_name(): string {
        return get_string('task:recheck', 'local_lmsrec');
    }

    #[\Override]
    public function execute(): void {
        backfill::repeat();
        catalogue::mark();
        \local_lmsrec\local\list_store::mark_all();
    }
}
