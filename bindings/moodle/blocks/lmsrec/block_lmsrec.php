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

use block_lmsrec\output\lists;
use local_lmsrec\api;
use local_lmsrec\local\consent;
use local_lmsrec\local\feedback;

/**
 * Shows courses on the dashboard and the site home, and what to study in a course.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class block_lmsrec extends block_base {
    /**
     * Sets the name under which the block is offered.
     */
    public function init(): void {
        $this->title = get_string('pluginname', 'block_lmsrec');
    }

    #[\Override]
    public function specialization(): void {
        if (!$this->courseid()) {
            $this->title = get_string('list:courses', 'local_lmsrec');
        }
    }

    #[\Override]
    public function applicable_formats(): array {
        return ['my' => true, 'site-index' => true, 'course-view' => true, 'mod' => true];
    }

    #[\Override]
    public function has_config(): bool {
        return true;
    }

    #[\Override]
    public function get_content(): stdClass {
        if ($this->content === null) {
            $this->content = (object) ['text' => '', 'footer' => ''];
            try {
                $this->content->text = $this->make_text();
            } catch (Throwable $fault) {
                // The rest of the page matters more.
                debugging("block_lmsrec is left out: {$fault->getMessage()}", DEBUG_NORMAL, $fault->getTrace());
            }
        }
        return $this->content;
    }

    /**
     * The block's HTML, which is empty for one who gets no recommendations.
     *
     * @return string
     */
    private function make_text(): string {
        global $USER;
        $courseid = $this->courseid();
        $context = api::context($courseid);
        if (!isloggedin() || isguestuser() || !has_capability('local/lmsrec:view', $context) || consent::is_refused($USER->id)) {
            return '';
        }
        $teaches = $courseid && has_capability('local/lmsrec:viewclass', $context);
        $limit = (int) get_config('block_lmsrec', $courseid ? 'concepts' : 'courses');
        $entries = $teaches ? [] : api::lists($USER->id, $courseid, $limit);
        feedback::shown(array_merge(...array_values($entries)));
        return $this->page->get_renderer('core')->render(new lists($entries, $courseid, $teaches, $this->page->url));
    }

    /**
     * The course whose page this is, or 0.
     *
     * @return int
     */
    private function courseid(): int {
        return $this->page->course->id == SITEID ? 0 : $this->page->course->id;
    }
}
