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

namespace block_lmsrec;

use local_lmsrec\local\consent;
use local_lmsrec\local\fact;

/**
 * What the block shows, and what that costs.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_lmsrec
 */
final class block_test extends \local_lmsrec\tests\testcase {
    /**
     * A new page: a course's, or the dashboard.
     *
     * @param \stdClass|null $course
     * @return \moodle_page
     */
    private function page(?\stdClass $course): \moodle_page {
        global $USER;
        $page = new \moodle_page();
        $page->set_url('/my/index.php');
        $page->set_course($course ?? get_site());
        $page->set_context($course ? \context_course::instance($course->id) : \context_user::instance($USER->id ?: 1));
        $page->set_pagetype($course ? 'course-view-topics' : 'my-index');
        return $page;
    }

    /**
     * The block's HTML for the current user.
     *
     * @param \stdClass|null $course
     * @return string
     */
    private function html(?\stdClass $course = null): string {
        $block = block_instance('lmsrec');
        $block->page = $this->page($course);
        return $block->get_content()->text;
    }

    public function test_names_stay_text_and_showing_is_recorded_once(): void {
        global $DB;
        $taken = $this->course('A & B <img src=x onerror=alert(1)>');
        $this->course('<script>');
        $this->setUser($learner = $this->learner($taken));
        $this->cron();

        $html = $this->html();
        $this->assertStringContainsString('>&lt;script&gt;</a>', $html);
        $this->assertStringContainsString('On the same subject as “A &amp; B &lt;img src=x onerror=alert(1)&gt;”', $html);
        $this->assertStringNotContainsString('<script', $html);
        $this->html();
        $this->assertSame(1, $DB->count_records('local_lmsrec_outbox', ['kind' => fact::SHOWN]));
        $this->cron();
        $this->assertCount(1, $this->facts($learner, fact::SHOWN));
    }

    public function test_a_name_is_in_the_users_language(): void {
        filter_set_global_state('multilang', TEXTFILTER_ON);
        filter_set_applies_to_strings('multilang', true);
        $this->course('<span lang="de" class="multilang">Vögel</span><span lang="en" class="multilang">Birds</span>');
        $this->cron();
        $this->setUser($this->learner());
        $this->assertStringContainsString('>Birds</a>', $this->html());
    }

    public function test_what_each_kind_of_user_sees(): void {
        $course = $this->course();
        $this->assertSame('', $this->html());
        $this->setGuestUser();
        $this->assertSame('', $this->html());
        $this->setUser($this->teacher($course));
        $this->assertStringContainsString('/local/lmsrec/class.php', $this->html($course));

        $this->setUser($learner = $this->learner($course));
        $this->assertStringContainsString('Nothing to suggest', $this->html($course));
        $this->activity($course, 'Page');
        $this->grade($learner, $this->activity($course, 'Task', [], 'assign'), 10);
        $this->cron();
        $this->assertMatchesRegularExpression('/Study next.*Page.*Worth revisiting.*Task/s', $this->html($course));

        consent::set($learner->id, false);
        $this->assertSame('', $this->html($course));
    }

    public function test_the_number_of_queries_does_not_depend_on_the_size_of_the_site(): void {
        global $DB;
        $taken = $this->course();
        $learner = $this->learner($taken);
        $queries = [];
        foreach ([5, 50] as $more) {
            foreach (range(1, $more) as $number) {
                $category = $this->getDataGenerator()->create_category();
                $this->view(
                    $this->learner($taken, $this->course("Course $number", ['category' => $category->id])),
                    $this->activity($taken, 'Page'),
                );
            }
            $this->cron();
            $this->setUser($learner);
            foreach (['site' => null, 'course' => $taken] as $place => $course) {
                // The second request of a session, which has Moodle's shared caches but not its static ones.
                $this->html($course);
                \context_helper::reset_caches();
                get_fast_modinfo(0, 0, true);
                $before = $DB->perf_get_queries();
                $this->assertStringContainsString('data-region="reason"', $this->html($course));
                $queries[$more][$place] = $DB->perf_get_queries() - $before;
            }
        }
        $this->assertSame($queries[5], $queries[50]);
    }

    public function test_the_settings_place_it_everywhere_and_take_it_away(): void {
        global $DB;
        $course = $this->course();
        $this->setUser($this->learner($course));
        foreach ([1, 1, 0] as $on) {
            set_config('everydashboard', $on, 'block_lmsrec');
            set_config('everycourse', $on, 'block_lmsrec');
            placement::apply();
            foreach ([null, $course] as $place) {
                $blocks = $this->page($place)->blocks;
                $blocks->add_regions(['content', BLOCK_POS_LEFT], false);
                $blocks->set_default_region(BLOCK_POS_LEFT);
                $blocks->load_blocks();
                $blocks->create_all_block_instances();
                $this->assertSame((bool) $on, $blocks->is_block_present('lmsrec'));
            }
            $this->assertSame(2 * $on, $DB->count_records('block_instances', ['blockname' => 'lmsrec']));
        }
    }
}
