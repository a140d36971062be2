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

use core\check\result;
use local_lmsrec\local\backfill;
use local_lmsrec\local\cache;
use local_lmsrec\local\fact;
use local_lmsrec\local\feedback;
use local_lmsrec\local\history;
use local_lmsrec\local\node;
use local_lmsrec\local\outbox;
use local_lmsrec\local\state;

/**
 * The backfill, clusters, training, live mode and what happens when things break.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\task\sync
 */
final class sync_test extends tests\testcase {
    /**
     * Makes a course with the pages A, B and C, and a learner who has seen A.
     *
     * @return array The course, the learner and the pages.
     */
    private function study(): array {
        $course = $this->course('Taken');
        $pages = array_map(fn(string $name) => $this->activity($course, $name), ['A', 'B', 'C']);
        $learner = $this->learner($course);
        $this->view($learner, $pages[0]);
        return [$course, $learner, $pages];
    }

    /**
     * Has a few learners take a second course and read all pages, and trains on that.
     *
     * @param \stdClass $course
     * @param array $pages
     * @return \stdClass
     */
    private function train(\stdClass $course, array $pages): \stdClass {
        $second = $this->course('Second');
        foreach (range(1, 6) as $unused) {
            $this->view($this->learner($course, $second), ...$pages);
        }
        $this->cron();
        $this->cron('train');
        $this->cron();
        return $second;
    }

    /**
     * The status of each check, by its name.
     *
     * @return array
     */
    private function checks(): array {
        $checks = array_filter(\core\check\manager::get_status_checks(), fn($check) => $check->get_component() === 'local_lmsrec');
        return array_column(array_map(fn($check) => [$check->get_id(), $check->get_result()->get_status()], $checks), 1, 0);
    }

    public function test_the_backfill_finds_what_the_observers_would_have(): void {
        global $DB;
        set_config('enabled_stores', 'logstore_standard', 'tool_log');
        set_config('buffersize', 0, 'logstore_standard');
        get_log_manager(true);
        [$course, $learner, $pages] = $this->study();
        $this->grade($learner, $this->activity($course, 'Task', [], 'assign'), 50);
        $this->view($this->teacher($course), $pages[0]);
        $this->view($leaver = $this->learner($course), $pages[1]);
        enrol_get_plugin('self')->unenrol_user($DB->get_record('enrol', ['id' => $course->entrance]), $leaver->id);
        $everything = fn(): array => array_column(history::find('1 = 1', [], sort: 'fingerprint'), 'state', 'fingerprint');
        (new local\collector())->step();
        $observed = $everything();
        $this->assertCount(7, $observed);

        // As if the plugin had just been installed, and every step were cut short.
        $DB->delete_records(history::TABLE);
        $DB->delete_records(local\list_store::TABLE);
        $this->assertTrue((new backfill())->step());
        $this->assertFalse(backfill::place()['finished']);
        $this->cron();
        $this->assertSame($observed, $everything());
        $this->assertEqualsCanonicalizing(['B', 'C'], $this->shown($learner, $course));
    }

    public function test_a_signal_that_commits_late_with_a_lower_id_is_not_skipped(): void {
        global $DB;
        [$course, $learner, $pages] = $this->study();
        $this->view($learner, $pages[1], $pages[2]);
        $late = $DB->get_record(outbox::TABLE, ['kind' => fact::VIEW, 'itemid' => $pages[1]->cmid]);
        outbox::delete([$late->id]);
        $this->cron();
        $this->assertSame(['B'], $this->shown($learner, $course));

        $DB->import_record(outbox::TABLE, $late);
        $this->cron();
        $this->assertSame([], $this->shown($learner, $course));
    }

    public function test_the_cursor_commits_with_the_records_or_not_at_all(): void {
        global $DB;
        [$course, $learner, $pages] = $this->study();
        $this->cron();
        $cursors = cache::current()->engine->status()['cursors'];
        history::save([
            new fact(fact::VIEW, $learner->id, $course->id, $pages[1]->cmid, time()),
            new fact(fact::ATTEMPT, $learner->id, $course->id, $pages[2]->cmid, time(), score: 2),
        ], true);
        $refused = null;
        try {
            cache::current()->feed();
        } catch (\Lmsrec\Exception\InvalidRecordException $refused) {
            $DB->set_field(history::TABLE, 'score', 1, ['kind' => fact::ATTEMPT]);
        }
        $this->assertNotNull($refused);
        $this->assertSame([$cursors, 1], [cache::current()->engine->status()['cursors'], $this->cached('activity')]);

        $this->assertSame('', $this->cron());
        $this->assertSame(3, $this->cached('activity'));
    }

    public function test_another_node_takes_over_without_the_log(): void {
        global $DB;
        [$course, $learner, $pages] = $this->study();
        feedback::respond('dismissed', api::find($learner->id, $course->id, $pages[1]->cmid));
        $this->cron();
        [$home, $counts] = [node::home(), cache::current()->engine->status()['counts']];

        set_config('node', 'elsewhere.invalid', 'local_lmsrec');
        $this->view($learner, $pages[0]);
        $this->assertStringContainsString('Another node', $this->cron());
        $this->assertDirectoryDoesNotExist($home);
        $this->assertDirectoryDoesNotExist(node::home());
        $this->assertSame(1, $DB->count_records(outbox::TABLE));
        $this->assertSame(['C'], $this->shown($learner, $course));

        set_config('node', gethostname(), 'local_lmsrec');
        $this->assertStringContainsString('Building a new cache', $this->cron());
        $this->assertSame($counts, cache::current()->engine->status()['counts']);
        $this->assertSame(1, $counts['feedback']);
    }

    public function test_a_cache_that_is_not_the_current_one_is_built_again(): void {
        $this->study();
        $this->cron();
        $mishaps = [
            'another node has worked meanwhile' => fn() => state::set('cache', ['token' => 'other'] + state::get('cache')),
            'the database was restored' => fn() => state::set('cache', ['sent' => 0] + state::get('cache')),
            'the file is damaged' => fn() => file_put_contents(node::home() . '/cache.sqlite', str_repeat('x', 9000)),
            'the folder was changed' => fn() => set_config('home', make_request_directory(), 'local_lmsrec'),
            'an administrator asked' => fn() => state::set('rebuild', true),
        ];
        $first = node::home();
        foreach ($mishaps as $name => $mishap) {
            $mishap();
            $this->assertStringContainsString('Building a new cache', $this->cron(), $name);
            $this->assertSame(1, $this->cached('activity'), $name);
            $this->assertSame('', $this->cron(), $name);
        }
        $this->assertDirectoryDoesNotExist($first);
    }

    public function test_without_the_library_pages_work_and_nothing_is_lost(): void {
        [$course, $learner, $pages] = $this->study();
        set_config('live', 1, 'local_lmsrec');
        $this->train($course, $pages);
        set_config('library', __FILE__, 'local_lmsrec');
        set_config('livelibrary', '/no/such/library.so', 'local_lmsrec');
        $this->view($learner, $pages[1]);
        $this->assertStringContainsString('The library failed', $this->cron());
        $this->assertSame(['B', 'C'], $this->shown($learner, $course));
        $this->assertSame(result::ERROR, $this->checks()['library']);

        set_config('live', 0, 'local_lmsrec');
        set_config('library', '', 'local_lmsrec');
        $this->cron();
        $this->assertSame(['C'], $this->shown($learner, $course));
    }

    public function test_live_mode_needs_neither_cron_nor_the_cache(): void {
        global $DB;
        [$course, $learner, $pages] = $this->study();
        set_config('live', 1, 'local_lmsrec');
        $second = $this->train($course, $pages);
        node::delete_caches();
        $DB->delete_records(local\list_store::TABLE);
        $this->assertSame(['Second'], $this->shown($learner));
        $this->assertEqualsCanonicalizing(['B', 'C'], $this->shown($learner, $course));

        $this->view($learner, $pages[1]);
        $this->assertSame(['C'], $this->shown($learner, $course));
        course_change_visibility($second->id, false);
        $this->assertSame([], $this->shown($learner));
    }

    public function test_the_checks_follow_the_state_of_the_site(): void {
        global $DB, $PAGE;
        $this->assertSame(result::WARNING, $this->checks()['library']);
        [$course, $learner, $pages] = $this->study();
        $DB->set_field(outbox::TABLE, 'timecreated', time() - 2 * DAYSECS);
        $this->assertSame(result::ERROR, $this->checks()['backlog']);

        $this->train($course, $pages);
        $checks = $this->checks();
        unset($checks['accuracy']);
        $this->assertSame(array_fill_keys(['library', 'device', 'backlog', 'modelage'], result::OK), $checks);
        $this->assertStringContainsString(
            'Within courses',
            $PAGE->get_renderer('core', null, RENDERER_TARGET_GENERAL)->render(new output\status_page()),
        );

        $sync = state::get('sync');
        $score = fn(string $model, float $mean): array => ['model' => $model, 'ndcg' => ['mean' => $mean]];
        $sync['models'][0] = [
            'serves' => 'ease',
            'trained_at' => 0,
            'validation' => ['scores' => [$score('auto', 0.1), $score('ease', 0.25)]],
        ]
            + $sync['models'][0];
        state::set('sync', ['training_due' => ['course' => 'old', 'concept' => 'old']] + $sync);
        $this->assertSame(result::WARNING, $this->checks()['modelage']);
        $this->assertStringContainsString('scored 0.250 serves instead', (new check\accuracy())->get_result()->get_summary());
    }

    public function test_training_publishes_the_report(): void {
        [$course, , $pages] = $this->study();
        $this->train($course, $pages);
        $this->assertStringContainsString('</html>', local\files::get(local\files::REPORT)->get_content());
    }

    public function test_the_nightly_recheck_finds_what_had_no_event(): void {
        global $DB;
        $course = $this->course();
        $learner = $this->learner($course);
        $item = $this->grade($learner, $this->activity($course, 'Task', [], 'assign'), 10);
        $item->set_hidden(time() + DAYSECS);
        $this->cron();
        $DB->set_field('grade_items', 'hidden', time() - 1, ['id' => $item->id]);
        $DB->set_field('grade_grades', 'hidden', 0, ['itemid' => $item->id]);
        $this->cron();
        $this->assertSame([], $this->shown($learner, $course, 'review'));

        $this->cron('recheck');
        $this->cron();
        $this->assertSame(['Task'], $this->shown($learner, $course, 'review'));
    }

    public function test_uninstalling_deletes_the_cache_and_the_preferences(): void {
        global $CFG, $DB;
        require_once("$CFG->dirroot/local/lmsrec/db/uninstall.php");
        set_config('home', make_request_directory(), 'local_lmsrec');
        local\consent::set($this->study()[1]->id, false);
        $this->cron();
        $this->assertDirectoryExists(node::home());

        xmldb_local_lmsrec_uninstall();
        $this->assertDirectoryDoesNotExist(node::home());
        $this->assertFalse($DB->record_exists('user_preferences', ['name' => local\consent::PREFERENCE]));
    }
}
