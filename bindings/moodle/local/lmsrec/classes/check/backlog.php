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
use local_lmsrec\local\backfill;
use local_lmsrec\local\erasure;
use local_lmsrec\local\list_store;
use local_lmsrec\local\outbox;

/**
 * Whether the working node keeps up with events and erasures.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class backlog extends check {
    /** @var int A wait that is worth a warning. */
    private const SLOW = HOURSECS;
    /** @var int A wait that is an error. */
    private const STUCK = DAYSECS;

    #[\Override]
    protected function judge(array $sync): result {
        global $DB;
        $waiting = fn(string $table): \stdClass
            => $DB->get_record_sql('SELECT COUNT(1) AS total, MIN(timecreated) AS since FROM {' . $table . '}');
        $events = $waiting(outbox::TABLE);
        $erasures = $waiting(erasure::TABLE);
        $wait = time() - min($events->since ?? time(), $erasures->since ?? time());
        $place = backfill::place();
        $values = [
            'events' => $events->total,
            'erasures' => $erasures->total,
            'lists' => $DB->count_records_select(list_store::TABLE, 'due > 0'),
            'wait' => format_time($wait),
            'percent' => intdiv(100 * ($place['row'] - $place['first']), max(1, $place['last'] - $place['first'])),
        ];
        return match (true) {
            $wait > self::SLOW => $this->say($wait > self::STUCK ? result::ERROR : result::WARNING, 'slow', $values),
            !$place['finished'] => $this->say(result::INFO, 'backfill', $values),
            default => $this->say(result::OK, 'ok', $values),
        };
    }
}
