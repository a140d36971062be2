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

use core_availability\tree;

/**
 * What is closed after a list was made is at once in no list and no reason.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\api
 */
final class leaks_test extends tests\testcase {
    /**
     * Closes an activity that is in one learner's list and in another's reason.
     *
     * @param callable $close Takes the activity, which is alone in its section, and the course.
     * @param string $type
     */
    private function check_activity(callable $close, string $type = 'page'): void {
        $course = $this->course();
        $secret = $this->activity($course, 'Secret', [], $type);
        $this->activity($course, 'Open', ['section' => 2]);
        [$fresh, $past] = [$this->learner($course), $this->learner($course)];
        $this->setUser($past);
        "\\mod_$type\\event\\course_module_viewed"::create([
            'objectid' => $secret->id,
            'context' => \context_module::instance($secret->cmid),
        ])->trigger();
        $this->cron();
        $this->assertSame(['Secret', 'Open'], $this->shown($fresh, $course));
        $this->assertSame(['Comes after “Secret”'], $this->shown($past, $course, field: 'reason'));

        $this->setAdminUser();
        $close($secret, $course);
        rebuild_course_cache($course->id, true);
        $this->setUser($fresh);
        $this->assertSame(['Open'], $this->shown($fresh, $course));
        $this->assertNull(api::find($fresh->id, $course->id, $secret->cmid));
        $this->assertSame(['Suggested for you'], $this->shown($past, $course, field: 'reason'));
    }

    /**
     * Closes a course that is in one learner's list and in another's reason.
     *
     * @param callable $close Takes the course, which is alone in a subcategory.
     * @param bool $hides Whether it may then not even be named.
     */
    private function check_course(callable $close, bool $hides): void {
        $parent = $this->getDataGenerator()->create_category();
        $secret = $this->course('Secret', [
            'category' => $this->getDataGenerator()->create_category(['parent' => $parent->id])->id,
        ]);
        $open = $this->course('Open');
        $this->getDataGenerator()->enrol_user($this->teacher($secret)->id, $open->id, 'editingteacher');
        [$fresh, $past] = [$this->learner(), $this->learner($secret)];
        $this->cron();
        $this->assertEqualsCanonicalizing(['Secret', 'Open'], $this->shown($fresh));
        $this->assertSame(['Has a teacher from “Secret”'], $this->shown($past, field: 'reason'));

        $this->setAdminUser();
        $close($secret);
        $this->setUser($fresh);
        $this->assertSame(['Open'], $this->shown($fresh));
        $this->assertNull(api::find($fresh->id, 0, $secret->id));
        $this->assertSame([$hides ? 'Open for you to join' : 'Has a teacher from “Secret”'], $this->shown($past, field: 'reason'));
    }

    /**
     * A function that sets fields of an activity's course module.
     *
     * @param array $fields
     * @return callable
     */
    private function module_with(array $fields): callable {
        global $DB;
        return fn($activity) => $DB->update_record('course_modules', ['id' => $activity->cmid] + $fields);
    }

    /**
     * Restricts access by one condition, which is shown on the course page.
     *
     * @param \stdClass $condition
     * @return array
     */
    private function restriction(\stdClass $condition): array {
        return ['availability' => json_encode(tree::get_root_json([$condition]))];
    }

    /**
     * Takes a capability from everyone in a context.
     *
     * @param string $capability
     * @param \context $context
     */
    private function prohibit(string $capability, \context $context): void {
        global $CFG;
        assign_capability($capability, CAP_PROHIBIT, $CFG->defaultuserroleid, $context);
    }

    public function test_a_hidden_activity(): void {
        $this->check_activity(fn($activity) => set_coursemodule_visible($activity->cmid, 0));
    }

    public function test_a_stealth_activity(): void {
        set_config('allowstealth', 1);
        $this->check_activity(fn($activity) => set_coursemodule_visible($activity->cmid, 1, 0));
    }

    public function test_an_available_activity_in_a_hidden_section(): void {
        set_config('allowstealth', 1);
        $this->check_activity(function ($activity, $course) {
            course_update_section($course, get_fast_modinfo($course)->get_section_info(1), ['visible' => 0]);
            set_coursemodule_visible($activity->cmid, 1);
        });
    }

    public function test_a_restricted_activity(): void {
        $this->check_activity(
            $this->module_with($this->restriction(\availability_date\condition::get_json('>=', time() + DAYSECS))),
        );
    }

    public function test_an_activity_in_a_restricted_section(): void {
        $later = $this->restriction(\availability_date\condition::get_json('>=', time() + DAYSECS));
        $this->check_activity(
            fn($activity, $course) => course_update_section($course, get_fast_modinfo($course)->get_section_info(1), $later),
        );
    }

    public function test_an_activity_in_a_restricted_subsection(): void {
        \core\plugininfo\mod::enable_plugin('subsection', 1);
        $later = $this->restriction(\availability_date\condition::get_json('>=', time() + DAYSECS));
        $this->check_activity(function ($activity, $course) use ($later) {
            $subsection = $this->activity($course, 'Subsection', $later, 'subsection');
            $section = get_fast_modinfo($course)->get_cm($subsection->cmid)->get_delegated_section_info();
            moveto_module(get_coursemodule_from_id('', $activity->cmid), $section);
        });
    }

    public function test_an_activity_restricted_to_another_group(): void {
        $this->check_activity(function ($activity, $course) {
            $group = $this->getDataGenerator()->create_group(['courseid' => $course->id]);
            $this->module_with($this->restriction(\availability_group\condition::get_json($group->id)))($activity);
        });
    }

    public function test_an_activity_in_the_separate_groups_of_another_grouping(): void {
        $this->check_activity(function ($activity, $course) {
            $grouping = $this->getDataGenerator()->create_grouping(['courseid' => $course->id]);
            $this->module_with(['groupmode' => SEPARATEGROUPS, 'groupingid' => $grouping->id])($activity);
        }, 'forum');
    }

    public function test_an_activity_without_the_capability_to_view_it(): void {
        $this->check_activity(fn($activity) => $this->prohibit('mod/page:view', \context_module::instance($activity->cmid)));
    }

    public function test_an_activity_that_is_being_deleted(): void {
        $this->check_activity($this->module_with(['deletioninprogress' => 1]));
    }

    public function test_the_activities_of_a_course_that_the_learner_cannot_enter(): void {
        global $DB;
        $closures = [
            fn($instance, $user) => enrol_get_plugin('self')->unenrol_user($instance, $user->id),
            fn($instance, $user) => enrol_get_plugin('self')->update_user_enrol($instance, $user->id, ENROL_USER_SUSPENDED),
            fn($instance) => course_change_visibility($instance->courseid, false),
        ];
        foreach ($closures as $close) {
            $course = $this->course();
            $this->activity($course, 'Page');
            $learner = $this->learner($course);
            $this->cron();
            $this->assertSame(['Page'], $this->shown($learner, $course));
            $close($DB->get_record('enrol', ['id' => $course->entrance]), $learner);
            $this->assertSame([], $this->shown($learner, $course));
        }
    }

    public function test_a_hidden_grade(): void {
        $course = $this->course();
        $learner = $this->learner($course);
        $item = $this->grade($learner, $this->activity($course, 'Task', [], 'assign'), 10);
        $this->cron();
        $this->assertSame(['Your score has room to improve'], $this->shown($learner, $course, 'review', 'reason'));

        $item->set_hidden(1);
        $this->assertSame([], $this->shown($learner, $course, 'review'));
        $this->cron();
        $this->assertSame(0, $this->cached('activity'));
    }

    public function test_a_hidden_course(): void {
        $this->check_course(fn($course) => course_change_visibility($course->id, false), true);
    }

    public function test_a_deleted_course(): void {
        $this->check_course(fn($course) => delete_course($course, false), true);
    }

    public function test_a_visible_course_in_a_hidden_category(): void {
        $this->check_course(function ($course) {
            \core_course_category::get($course->category)->hide();
            course_change_visibility($course->id, true);
        }, true);
    }

    public function test_a_visible_category_under_a_hidden_one(): void {
        global $DB;
        $this->check_course(function ($course) use ($DB) {
            $parent = \core_course_category::get($course->category)->parent;
            $DB->set_field('course_categories', 'visible', 0, ['id' => $parent]);
        }, true);
    }

    public function test_a_category_that_the_learner_may_not_browse(): void {
        $this->check_course(
            fn($course) => $this->prohibit('moodle/category:viewcourselist', \context_coursecat::instance($course->category)),
            true,
        );
    }

    public function test_a_course_without_the_capability_to_enrol(): void {
        $this->check_course(fn($course) => $this->prohibit('enrol/self:enrolself', \context_course::instance($course->id)), false);
    }

    public function test_a_course_that_has_ended(): void {
        global $DB;
        $this->check_course(
            fn($course) => $DB->set_field('course', 'enddate', time() - 1, ['id' => $course->id]),
            false,
        );
    }

    public function test_a_course_with_an_enrolment_key(): void {
        global $DB;
        $this->check_course(
            fn($course) => $DB->set_field('enrol', 'password', 'key', ['id' => $course->entrance]),
            false,
        );
    }

    public function test_self_enrolment_is_judged_as_moodle_judges_it(): void {
        global $DB;
        $learner = $this->learner();
        [$own, $other] = [$this->getDataGenerator()->create_cohort(), $this->getDataGenerator()->create_cohort()];
        cohort_add_member($own->id, $learner->id);
        $cases = [
            ['status' => ENROL_INSTANCE_DISABLED], ['customint6' => 0],
            ['enrolstartdate' => time() + 99], ['enrolstartdate' => time() - 99],
            ['enrolenddate' => time() - 99], ['enrolenddate' => time() + 99],
            ['customint3' => 1], ['customint3' => 2],
            ['customint5' => $other->id], ['customint5' => $own->id],
        ];
        $expected = [];
        $this->setUser($learner);
        foreach ($cases as $fields) {
            $course = $this->course();
            $this->learner($course);
            $DB->update_record('enrol', ['id' => $course->entrance] + $fields);
            if (enrol_get_plugin('self')->can_self_enrol($DB->get_record('enrol', ['id' => $course->entrance])) === true) {
                $expected[] = (int) $course->id;
            }
        }
        $this->setAdminUser();
        $this->assertCount(4, $expected);
        $this->assertSame($expected, (new local\course_access())->open_to($learner->id));

        \core\plugininfo\enrol::enable_plugin('self', 0);
        $this->assertSame([], (new local\course_access())->open_to($learner->id));
    }

    public function test_what_is_closed_does_not_crowd_out_what_is_open(): void {
        global $DB;
        $taken = $this->course('Taken');
        $cohort = $this->getDataGenerator()->create_cohort();
        foreach (range(0, local\scorer::LENGTH) as $number) {
            $DB->set_field('enrol', 'customint5', $cohort->id, ['id' => $this->course("Closed $number")->entrance]);
            $this->activity($taken, "Hidden $number", ['visible' => 0]);
        }
        $this->course('Open', ['category' => $this->getDataGenerator()->create_category()->id]);
        $this->activity($taken, 'Visible');
        $learner = $this->learner($taken);
        $this->cron();
        $this->assertSame(['Open'], $this->shown($learner));
        $this->assertSame(['Visible'], $this->shown($learner, $taken));
    }
}
