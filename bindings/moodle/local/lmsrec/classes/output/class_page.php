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

namespace local_lmsrec\output;

use local_lmsrec\local\class_summary;
use local_lmsrec\local\concepts\concepts;
use local_lmsrec\local\text;

/**
 * The teacher's view of what the class is being pointed to.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class class_page implements \renderable, \templatable {
    /**
     * Makes the page.
     *
     * @param class_summary $summary
     */
    public function __construct(
        /** @var class_summary What it shows. */
        private readonly class_summary $summary,
    ) {
    }

    #[\Override]
    public function export_for_template(\renderer_base $output): array {
        $rows = [];
        foreach ($this->summary->rows as $row) {
            $cm = $row['concept']->activities[0];
            $rows[] = [
                'name' => text::plain($row['concept']->name, $cm->context),
                'url' => $cm->url->out(false),
                'next' => $row['next'],
                'review' => $row['review'],
                'dismissed' => $row['dismissed'],
            ];
        }
        return [
            'caption' => get_string('class:caption', 'local_lmsrec', [
                'learners' => $this->summary->learners,
                'top' => class_summary::TOP,
            ]),
            'type' => get_string('type:' . concepts::chosen()->type(), 'local_lmsrec'),
            'hasrows' => (bool) $rows,
            'rows' => $rows,
        ];
    }
}
