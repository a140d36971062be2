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

use Lmsrec\Record;
use local_lmsrec\local\fact;
use local_lmsrec\local\series;
use local_lmsrec\local\text;

/**
 * Activities as concepts. An id is that of a course module.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class activities extends concepts {
    #[\Override]
    public function type(): string {
        return 'activity';
    }

    #[\Override]
    public function catalogue(outline $outline, int $series): array {
        $records = [];
        $keys = series::activity_keys($outline);
        foreach (array_values($outline->activities) as $position => $cm) {
            $records[] = Record::concept($cm->id, text::title($cm->name), $cm->course, $position, "$series:{$keys[$cm->id]}");
            foreach ($outline->prerequisites($cm) ?: [null] as $required) {
                $records[] = Record::prerequisite($required, concept: $cm->id);
            }
        }
        return $records;
    }

    #[\Override]
    public function subject(fact $fact): ?array {
        return $fact->is_of_activity() ? ['concept' => $fact->itemid, 'outcome' => self::outcome($fact)] : null;
    }

    #[\Override]
    public function available(\stdClass $course, int $userid): array {
        return array_map(fn(\cm_info $cm): concept => new concept($cm->name, [$cm]), outline::open_to($course, $userid));
    }
}
