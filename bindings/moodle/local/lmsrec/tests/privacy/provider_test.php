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

namespace local_lmsrec\privacy;

use core_privacy\local\request\approved_contextlist;
use core_privacy\local\request\approved_userlist;
use core_privacy\local\request\userlist;
use core_privacy\local\request\writer;
use local_lmsrec\api;
use local_lmsrec\local\consent;
use local_lmsrec\local\erasure;
use local_lmsrec\local\fact;
use local_lmsrec\local\feedback;
use local_lmsrec\local\node;

/**
 * Export, erasure and opting out.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\privacy\provider
 */
final class provider_test extends \local_lmsrec\tests\testcase {
    /** @var int An id that no other bytes will spell. */
    private const ID = 918273645;

    /** @var \stdClass[] Two courses, each with its "page" and "context". */
    private array $courses;
    /** @var \stdClass One who has rows in every table, for both courses. */
    private \stdClass $learner;
    /** @var \stdClass One who has seen both pages too. */
    private \stdClass $other;

    #[\Override]
    protected function setUp(): void {
        global $DB;
        parent::setUp();
        writer::reset();
        $this->courses = [$this->course('First'), $this->course('Second')];
        $this->other = $this->learner(...$this->courses);
        $DB->import_record(
            'user',
            ['id' => self::ID, 'username' => 'erasable'] + (array) $DB->get_record('user', ['id' => $this->other->id]),
        );
        $this->learner = $DB->get_record('user', ['id' => self::ID]);
        foreach ($this->courses as $course) {
            $course->context = \context_course::instance($course->id);
            $course->page = $this->activity($course, 'Seen');
            $dull = $this->activity($course, 'Dull');
            $this->getDataGenerator()->enrol_user(self::ID, $course->id, 'student', 'self');
            $this->view($this->other, $course->page);
            $this->view($this->learner, $course->page);
            feedback::respond('dismissed', api::find(self::ID, $course->id, $dull->cmid));
        }
        $this->teacher($this->courses[0]);
        $this->getDataGenerator()->enrol_user(self::ID, $this->course('Taught')->id, 'editingteacher');
        $this->cron();
        $this->cron('train');
        $this->view($this->learner, ...array_column($this->courses, 'page'));
    }

    /**
     * A request about the learner.
     *
     * @param array $contextids
     * @return approved_contextlist
     */
    private function request(array $contextids): approved_contextlist {
        return new approved_contextlist($this->learner, 'local_lmsrec', $contextids);
    }

    /**
     * The number of tables that have rows like these.
     *
     * @param array $conditions
     * @return int
     */
    private function tables_with(array $conditions): int {
        global $DB;
        return count(
            array_filter(erasure::PERSONAL, fn(string $table): bool => $DB->record_exists($table, $conditions)),
        );
    }

    /**
     * Whether any file of the cache or the models spells the learner's id. Another process reads them, to keep SQLite's locks.
     *
     * @return bool
     */
    private function is_traced(): bool {
        exec('grep -rqa ' . self::ID . ' ' . escapeshellarg(node::home()), $output, $status);
        $this->assertLessThan(2, $status);
        return $status === 0;
    }

    public function test_contexts_and_users(): void {
        $own = \context_user::instance(self::ID);
        $contextids = provider::get_contexts_for_userid(self::ID)->get_contextids();
        $this->assertEmpty(array_diff([$own->id, $this->courses[0]->context->id, $this->courses[1]->context->id], $contextids));
        $this->assertEmpty(provider::get_contexts_for_userid($this->learner()->id)->get_contextids());

        provider::get_users_in_context($users = new userlist($this->courses[1]->context, 'local_lmsrec'));
        $this->assertEqualsCanonicalizing([self::ID, $this->other->id], $users->get_userids());
        provider::get_users_in_context($users = new userlist($own, 'local_lmsrec'));
        $this->assertEquals([self::ID], $users->get_userids());
    }

    public function test_export_has_the_tables_and_the_cache(): void {
        [$first, $second] = $this->courses;
        $own = \context_user::instance(self::ID);
        provider::export_user_data($this->request([$first->context->id, $own->id]));
        $part = fn(\context $context, string $name) => writer::with_context($context)->get_data(['lmsrec recommender', $name]);

        $kinds = array_column($part($first->context, 'History')->history, 'kind');
        $this->assertEqualsCanonicalizing([fact::ENROLMENT, fact::VIEW, fact::DISMISSED], $kinds);
        $this->assertEquals($first->page->cmid, $part($first->context, 'Recent events')->outbox[0]->itemid);
        $this->assertCount(1, $part($first->context, 'Not interested')->dismissal);
        $this->assertSame('course', $part($own, 'Recommendations')->list[0]->items->type);
        $this->assertCount(2, $part($own, 'Cache')->cache['activity']);
        $this->assertFalse(writer::with_context($second->context)->has_any_data());
    }

    public function test_an_erasure_on_another_node_leaves_no_trace_in_the_cache(): void {
        global $DB;
        $this->assertTrue($this->is_traced());
        $this->assertSame(4, $this->tables_with(['userid' => self::ID]));

        // The node that takes the request has no library. Core erases the roles and enrolments in the same request.
        set_config('library', '/no/such/library.so', 'local_lmsrec');
        provider::delete_data_for_user($this->request(provider::get_contexts_for_userid(self::ID)->get_contextids()));
        $DB->delete_records('role_assignments', ['userid' => self::ID]);
        $DB->delete_records('user_enrolments', ['userid' => self::ID]);
        $this->assertSame(0, $this->tables_with(['userid' => self::ID]));

        set_config('library', '', 'local_lmsrec');
        $this->assertSame('', $this->cron());
        $this->assertFalse($this->is_traced());
        $this->assertSame(0, $this->tables_with(['userid' => self::ID]) + $DB->count_records(erasure::TABLE));
        $this->assertSame(2, $this->cached('activity'));
    }

    public function test_an_erasure_in_one_course_leaves_the_others(): void {
        [$first, $second] = $this->courses;
        provider::delete_data_for_users(new approved_userlist($first->context, 'local_lmsrec', [self::ID]));
        $this->assertSame(4, $this->tables_with(['userid' => self::ID, 'courseid' => $second->id]));
        $this->cron();
        $this->assertSame(0, $this->tables_with(['userid' => self::ID, 'courseid' => $first->id]));
        $this->assertSame([3, 1], [$this->cached('activity'), $this->cached('feedback')]);
    }

    public function test_an_expired_course_loses_everyone(): void {
        provider::delete_data_for_all_users_in_context($this->courses[0]->context);
        $this->cron();
        $this->assertSame(0, $this->tables_with(['courseid' => $this->courses[0]->id]));
        $this->assertSame([2, 2], [$this->cached('activity'), $this->cached('enrolments')]);
    }

    public function test_requests_about_what_the_cache_never_knew_hold_nothing_up(): void {
        global $DB;
        [$course, $stranger] = [$this->course(), $this->learner()];
        $own = \context_user::instance($stranger->id);
        provider::export_user_data(new approved_contextlist($stranger, 'local_lmsrec', [$own->id]));
        $this->assertFalse(writer::with_context($own)->has_any_data());

        provider::delete_data_for_all_users_in_context($own);
        provider::delete_data_for_user($this->request([\context_course::instance($course->id)->id]));
        delete_course($course, false);
        $this->assertSame('', $this->cron());
        $this->assertSame(0, $DB->count_records(erasure::TABLE));
    }

    public function test_a_teacher_who_opts_out_still_teaches(): void {
        consent::set(self::ID, false);
        $this->cron();
        $this->assertSame([2, 2], [$this->cached('activity'), $this->cached('teachers')]);
    }

    public function test_opting_out_erases_and_records_nothing_more(): void {
        $this->course('Open');
        role_unassign_all(['userid' => self::ID]);
        consent::set(self::ID, false);
        $this->view($this->learner, $this->courses[0]->page);
        $this->cron('recheck');
        $this->cron();
        $this->assertSame(0, $this->tables_with(['userid' => self::ID]));
        $this->assertFalse($this->is_traced());
        $this->assertSame([], $this->shown($this->learner));
        provider::export_user_preferences(self::ID);
        $exported = writer::with_context(\context_system::instance())->get_user_preferences('local_lmsrec');
        $this->assertSame('Yes', $exported->{consent::PREFERENCE}->value);

        consent::set(self::ID, true);
        $this->cron();
        $this->assertSame(['Open'], $this->shown($this->learner));
    }
}
