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

use local_lmsrec\local\fact;
use local_lmsrec\local\outbox;

/**
 * What events put into the history and the cache.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\local\collector
 */
final class feed_test extends tests\testcase {
    public function test_an_observer_costs_one_insert(): void {
        global $DB;
        $course = $this->course();
        $page = $this->activity($course, 'Page');
        $this->view($this->learner($course), $page);
        $event = \mod_page\event\course_module_viewed::create([
            'objectid' => $page->id,
            'context' => \context_module::instance($page->cmid),
        ]);
        $rows = $DB->count_records(outbox::TABLE);

        $before = $DB->perf_get_queries();
        observer::observe($event);
        $this->assertSame(1, $DB->perf_get_queries() - $before);
        $this->assertSame($rows + 1, $DB->count_records(outbox::TABLE));
    }

    public function test_views_are_one_a_day_and_only_a_learners_own(): void {
        $course = $this->course();
        $page = $this->activity($course, 'Page');
        [$learner, $impersonated, $teacher] = [$this->learner($course), $this->learner($course), $this->teacher($course)];
        $this->view($learner, $page, $page, $page);
        $this->view($teacher, $page);
        $this->view(guest_user(), $page);
        $this->view(get_admin(), $page);
        \core\session\manager::loginas($impersonated->id, \context_system::instance());
        page_view($page, $course, get_fast_modinfo($course)->get_cm($page->cmid), \context_module::instance($page->cmid));
        $this->cron();

        $this->assertEquals([$page->cmid], $this->facts($learner, fact::VIEW));
        $this->assertSame(1, $this->cached('activity'));
    }

    public function test_only_self_enrolment_is_chosen_and_only_leaving_by_oneself_is_a_withdrawal(): void {
        global $DB;
        $course = $this->course();
        [$quitter, $removed, $graduate] = [$this->learner($course), $this->learner($course), $this->learner($course)];
        $assigned = $this->getDataGenerator()->create_and_enrol($course);
        (new \completion_completion(['userid' => $graduate->id, 'course' => $course->id]))->mark_complete();
        $instance = $DB->get_record('enrol', ['id' => $course->entrance]);
        foreach ([[$quitter, $quitter], [$graduate, $graduate], [get_admin(), $removed]] as [$actor, $user]) {
            $this->setUser($actor);
            enrol_get_plugin('self')->unenrol_user($instance, $user->id);
        }
        $this->cron();

        $this->assertSame(['chosen'], $this->facts($quitter, fact::ENROLMENT, 'state'));
        $this->assertSame(['assigned'], $this->facts($assigned, fact::ENROLMENT, 'state'));
        $this->assertSame(['withdraw'], $this->facts($quitter, fact::LEAVING, 'state'));
        $this->assertSame(['end'], $this->facts($removed, fact::LEAVING, 'state'));
        $this->assertSame(['end'], $this->facts($graduate, fact::LEAVING, 'state'));
        $this->assertSame(8, $this->cached('enrolments'));
    }

    public function test_a_regrade_replaces_and_a_deletion_retracts(): void {
        $course = $this->course();
        $task = $this->activity($course, 'Task', [], 'assign');
        $learner = $this->learner($course);
        $this->grade($learner, $task, 20);
        $this->cron();
        $this->assertSame(['Task'], $this->shown($learner, $course, 'review'));

        $item = $this->grade($learner, $task, 95);
        $this->cron();
        $this->assertSame([0.95, 0.95], $this->facts($learner, fact::GRADE, 'score'));
        $this->assertSame([1, 1], [$this->cached('activity'), $this->cached('assessments')]);
        $this->assertSame([], $this->shown($learner, $course, 'review'));

        $item->delete_all_grades();
        $this->cron();
        $this->assertSame(0, $this->cached('activity'));
    }

    public function test_a_completion_can_be_undone(): void {
        $course = $this->course();
        $page = $this->activity($course, 'Page', ['completion' => COMPLETION_TRACKING_MANUAL]);
        $learner = $this->learner($course);
        foreach ([COMPLETION_COMPLETE => [], COMPLETION_INCOMPLETE => ['Page']] as $state => $next) {
            (new \completion_info($course))->update_state(get_fast_modinfo($course)->get_cm($page->cmid), $state, $learner->id);
            $this->cron();
            $this->assertSame($next, $this->shown($learner, $course));
        }
    }

    public function test_a_quiz_attempt_has_its_score_and_length_until_it_is_deleted(): void {
        global $DB;
        $course = $this->course();
        $quiz = $this->activity($course, 'Quiz', ['sumgrades' => 2, 'grade' => 100], 'quiz');
        $questions = $this->getDataGenerator()->get_plugin_generator('core_question');
        $category = $questions->create_question_category();
        foreach ([1, 2] as $unused) {
            quiz_add_quiz_question($questions->create_question('truefalse', null, ['category' => $category->id])->id, $quiz);
        }
        $learner = $this->learner($course);
        $this->setUser($learner);
        $row = $this->getDataGenerator()->get_plugin_generator('mod_quiz')->create_attempt($quiz->id, $learner->id);
        $attempt = \mod_quiz\quiz_attempt::create($row->id);
        $attempt->process_submitted_actions($row->timestart, false, [1 => ['answer' => 1], 2 => ['answer' => 0]]);
        $attempt->process_attempt($row->timestart + 90, true, false, 0);
        $this->cron();
        $this->assertSame([0.5], $this->facts($learner, fact::ATTEMPT, 'score'));
        $this->assertSame([90], $this->facts($learner, fact::ATTEMPT, 'seconds'));

        quiz_delete_attempt($row->id, $DB->get_record('quiz', ['id' => $quiz->id]));
        $this->cron();
        $this->assertSame([], $this->facts($learner, fact::ATTEMPT));
    }

    public function test_only_replies_between_a_learner_and_a_teacher_are_exchanges(): void {
        global $CFG, $DB;
        require_once("$CFG->dirroot/mod/forum/lib.php");
        $course = $this->course();
        $forum = $this->activity($course, 'Forum', [], 'forum');
        [$asker, $peer, $teacher] = [$this->learner($course), $this->learner($course), $this->teacher($course)];
        $this->cron();
        $generator = $this->getDataGenerator()->get_plugin_generator('mod_forum');
        $discussion = $generator->create_discussion(['course' => $course->id, 'forum' => $forum->id, 'userid' => $asker->id]);
        $reply = function (\stdClass $user, int $parent) use ($generator, $discussion, $forum): int {
            $this->setUser($user);
            $post = $generator->create_post(['discussion' => $discussion->id, 'userid' => $user->id, 'parent' => $parent]);
            \mod_forum\event\post_created::create([
                'context' => \context_module::instance($forum->cmid),
                'objectid' => $post->id,
                'other' => ['discussionid' => $discussion->id, 'forumid' => $forum->id, 'forumtype' => 'general'],
            ])->trigger();
            return $post->id;
        };
        $question = $DB->get_field('forum_discussions', 'firstpost', ['id' => $discussion->id]);
        $reply($peer, $question);
        $answer = $reply($teacher, $question);
        $this->cron();
        $this->assertEquals([$forum->cmid], $this->facts($asker, fact::EXCHANGE));

        $reply($asker, $answer);
        $this->cron();
        $this->assertCount(2, $this->facts($asker, fact::EXCHANGE));
        $this->assertSame([], $this->facts($peer, fact::EXCHANGE));
        $this->assertSame(2, $this->cached('activity'));
    }

    public function test_a_reset_clears_those_who_stay_and_keeps_the_history_of_those_who_go(): void {
        global $DB;
        $course = $this->course();
        $page = $this->activity($course, 'Page', ['completion' => COMPLETION_TRACKING_AUTOMATIC, 'completionview' => 1]);
        $leaver = $this->learner($course);
        $stayer = $this->getDataGenerator()->create_and_enrol($course, (string) $this->getDataGenerator()->create_role());
        $this->view($leaver, $page);
        $this->view($stayer, $page);
        $this->cron();
        $this->assertSame([], $this->shown($stayer, $course));

        $this->setAdminUser();
        $student = $DB->get_field('role', 'id', ['shortname' => 'student']);
        reset_course_userdata((object) ['id' => $course->id, 'reset_completion' => 1, 'unenrol_users' => [$student]]);
        $this->cron();
        $this->assertSame(['Page'], $this->shown($stayer, $course));
        $this->assertSame(['end'], $this->facts($leaver, fact::LEAVING, 'state'));
        $this->assertEquals([$page->cmid], $this->facts($leaver, fact::COMPLETION));
        $this->assertSame(2, $this->cached('activity'));
    }

    public function test_deleting_an_activity_a_course_or_a_user_follows_through(): void {
        [$kept, $doomed] = [$this->course(), $this->course()];
        $pages = [$this->activity($kept, 'A'), $this->activity($kept, 'B'), $this->activity($doomed, 'C')];
        $learner = $this->learner($kept, $doomed);
        $this->view($learner, ...$pages);
        $this->cron();
        $this->assertSame(3, $this->cached('activity'));

        $this->setAdminUser();
        $deletions = [
            2 => fn() => course_delete_module($pages[0]->cmid),
            1 => fn() => delete_course($doomed, false),
            0 => fn() => delete_user($learner),
        ];
        foreach ($deletions as $left => $delete) {
            $delete();
            $this->cron();
            $this->assertCount($left, $this->facts($learner, fact::VIEW));
            $this->assertSame($left, $this->cached('activity'));
        }
    }

    public function test_staff_get_lists_but_are_not_trained_on(): void {
        [$taught, $studied] = [$this->course('Taught'), $this->course('Studied')];
        $this->course('Other');
        $pages = [$this->activity($studied, 'A'), $this->activity($studied, 'B')];
        $this->view($this->learner($studied), ...$pages);
        $this->view($this->learner($studied), ...$pages);
        $teacher = $this->teacher($taught);
        $this->getDataGenerator()->enrol_user($teacher->id, $studied->id, 'student', 'self');
        $this->view($teacher, $pages[0]);
        $this->cron();
        $trainedon = fn(): int => local\cache::current()->engine->train(task: 'concept', model: 'popular')['learners'];

        $this->assertSame(['B'], $this->shown($teacher, $studied));
        $this->assertSame(['Other'], $this->shown($teacher));
        $this->assertSame(2, $trainedon());

        role_unassign_all(['userid' => $teacher->id, 'contextid' => \context_course::instance($taught->id)->id]);
        $this->cron();
        $this->assertSame(3, $trainedon());
    }
}
