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

namespace block_lmsrec\output;

use local_lmsrec\entry;
use local_lmsrec\local\feedback;

/**
 * The content of the block.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class lists implements \renderable, \templatable {
    /**
     * Makes the content.
     *
     * @param array $lists
     * @param int $courseid
     * @param bool $teaches
     * @param \moodle_url $returnurl
     */
    public function __construct(
        /** @var entry[][] The lists, by kind. */
        private readonly array $lists,
        /** @var int The course, or 0 for the site. */
        private readonly int $courseid,
        /** @var bool Whether to point to the teacher's view instead. */
        private readonly bool $teaches,
        /** @var \moodle_url The page to come back to. */
        private readonly \moodle_url $returnurl,
    ) {
    }

    #[\Override]
    public function export_for_template(\renderer_base $output): array {
        $lists = [];
        foreach (array_filter($this->lists) as $kind => $entries) {
            $lists[] = [
                'kind' => $kind,
                'title' => $this->courseid ? get_string("list:$kind", 'local_lmsrec') : null,
                'entries' => array_map(fn(entry $entry): array => $this->entry($entry, $output), $entries),
            ];
        }
        $url = fn(string $path, array $params = []): string => (new \moodle_url($path, $params))->out(false);
        return [
            'incourse' => (bool) $this->courseid,
            'courseid' => $this->courseid,
            'lists' => $lists,
            'classurl' => $this->teaches ? $url('/local/lmsrec/class.php', ['id' => $this->courseid]) : null,
            'canrespond' => feedback::is_possible(),
            'respondurl' => $url('/local/lmsrec/respond.php'),
            'preferencesurl' => $url('/local/lmsrec/preferences.php'),
            'returnurl' => $this->returnurl->out_as_local_url(false),
            'sesskey' => sesskey(),
        ];
    }

    /**
     * What the template needs of one entry.
     *
     * @param entry $entry
     * @param \renderer_base $output
     * @return array
     */
    private function entry(entry $entry, \renderer_base $output): array {
        $params = ['courseid' => $this->courseid, 'id' => $entry->id, 'response' => 'opened', 'sesskey' => sesskey()];
        return [
            'url' => (new \moodle_url('/local/lmsrec/respond.php', $params))->out(false),
            'colour' => $entry->imageurl ? null : $output->get_generated_color_for_id($entry->courseid),
            'dismisslabel' => get_string('dismiss', 'block_lmsrec', $entry->name),
        ] + get_object_vars($entry);
    }
}
