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
use Lmsrec\ListKind;
use Lmsrec\Request;
use Lmsrec\Task;
use local_lmsrec\local\cache;

/**
 * What the cache is told of courses and concepts.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\local\catalogue
 */
final class catalogue_test extends tests\testcase {
    public function test_activities_are_in_page_order_even_after_a_move(): void {
        \core\plugininfo\mod::enable_plugin('subsection', 1);
        $course = $this->course();
        $this->activity($course, 'First');
        $this->activity($course, 'A label has no page', [], 'label');
        $subsection = $this->activity($course, 'Subsection', [], 'subsection');
        $last = $this->activity($course, 'Last', ['section' => 2]);
        $inner = get_fast_modinfo($course)->get_cm($subsection->cmid)->get_delegated_section_info();
        $this->activity($course, 'Inner', ['section' => $inner->section]);
        $learner = $this->learner($course);
        $this->cron();
        $this->assertSame(['First', 'Inner', 'Last'], $this->shown($learner, $course));

        moveto_module(get_coursemodule_from_id('', $last->cmid), get_fast_modinfo($course)->get_section_info(0));
        $this->cron();
        $this->assertSame(['Last', 'First', 'Inner'], $this->shown($learner, $course));
    }

    public function test_restrictions_that_need_a_completion_are_prerequisites(): void {
        $course = $this->course();
        $tracked = ['completion' => COMPLETION_TRACKING_MANUAL];
        [$a, $b] = [$this->activity($course, 'A', $tracked), $this->activity($course, 'B', $tracked)];
        $needs = fn(int $cmid, int $state = COMPLETION_COMPLETE) => \availability_completion\condition::get_json($cmid, $state);
        $restricted = fn(string $op, array $rules) => $this->activity(
            $course,
            'Restricted',
            ['availability' => json_encode(tree::get_root_json($rules, $op))],
        );
        $cases = [
            [$restricted('&', [$needs(-1)]), [$b->cmid]],
            [$restricted('&', [$needs($a->cmid), $needs($b->cmid, COMPLETION_COMPLETE_PASS)]), [$a->cmid, $b->cmid]],
            [$restricted('|', [$needs($a->cmid), $needs($b->cmid)]), []],
            [$restricted('!&', [$needs($a->cmid)]), []],
            [$restricted('&', [$needs($a->cmid, COMPLETION_INCOMPLETE)]), []],
            [$this->activity($course, 'In a restricted section', ['section' => 2]), [$a->cmid]],
        ];
        $section = get_fast_modinfo($course)->get_section_info(2);
        course_update_section($course, $section, ['availability' => json_encode(tree::get_root_json([$needs($a->cmid)]))]);
        $this->cron();

        foreach ($cases as [$activity, $expected]) {
            $request = new Request(Task::Concept, kind: ListKind::Path, target: $activity->cmid);
            $this->assertEquals($expected, cache::current()->engine->recommend('anybody', $request)->ids());
        }
    }

    public function test_teachers_categories_and_tags_relate_courses(): void {
        $category = fn(): array => ['category' => $this->getDataGenerator()->create_category()->id];
        $taken = $this->course('Taken', $category() + ['tags' => ['birds']]);
        $this->course('Unrelated', $category());
        $this->course('Neighbour', ['category' => $taken->category]);
        $tagged = $this->course('Tagged', $category());
        $taught = $this->course('Taught', $category());
        $learner = $this->learner($taken);
        $this->cron();
        \core_tag_tag::set_item_tags('core', 'course', $tagged->id, \context_course::instance($tagged->id), ['birds']);
        $this->getDataGenerator()->enrol_user($this->teacher($taken)->id, $taught->id, 'editingteacher');
        // Another course's tags and teachers make no list due, but a visit does.
        \core\event\user_loggedin::create(['userid' => $learner->id, 'objectid' => $learner->id, 'other' => ['username' => '']])
            ->trigger();
        $this->cron();

        $this->assertEquals([
            'Taught' => 'Has a teacher from “Taken”',
            'Neighbour' => 'On the same subject as “Taken”',
            'Tagged' => 'On the same subject as “Taken”',
            'Unrelated' => 'Open for you to join',
        ], array_combine($this->shown($learner), $this->shown($learner, field: 'reason')));
    }

    public function test_a_rerun_is_in_the_series_of_its_original_and_a_namesake_or_stranger_is_not(): void {
        global $CFG, $DB;
        require_once("$CFG->dirroot/course/externallib.php");
        $original = $this->course('Botany, spring 2026');
        $seen = $this->activity($original, 'Roots');
        $this->activity($original, 'Leaves');
        $this->setAdminUser();
        $copy = function (string $name) use ($original, $DB): \stdClass {
            $id = \core_course_external::duplicate_course($original->id, $name, $name, $original->category)['id'];
            $DB->delete_records('enrol', ['courseid' => $id]);
            enrol_get_plugin('self')->add_instance(get_course($id), ['status' => ENROL_INSTANCE_ENABLED, 'customint6' => 1]);
            return get_course($id);
        };
        $rerun = $copy('Botany, autumn 2027');
        $copy('Law');
        $namesake = $copy('Marine botany');
        array_map(fn(string $name) => $this->activity($namesake, $name), ['Kelp', 'Algae', 'Seagrass']);
        $learner = $this->learner($original);
        $this->view($learner, $seen);
        $this->cron();
        $this->assertEqualsCanonicalizing(['Law', 'Marine botany'], $this->shown($learner));

        $this->getDataGenerator()->enrol_user($learner->id, $rerun->id, 'student', 'self');
        $this->cron();
        $this->assertSame(['Leaves'], $this->shown($learner, $rerun));
    }

    public function test_competencies_can_be_the_concepts(): void {
        $this->setAdminUser();
        $course = $this->course();
        $generator = $this->getDataGenerator()->get_plugin_generator('core_competency');
        $framework = $generator->create_framework()->get('id');
        $pages = $ids = [];
        foreach (['Reading' => 1, 'Writing' => 1, 'Secret' => 0] as $name => $visible) {
            $ids[$name] = $generator->create_competency(['competencyframeworkid' => $framework, 'shortname' => $name])->get('id');
            $pages[$name] = $this->activity($course, "Page on $name", ['visible' => $visible]);
            \core_competency\api::add_competency_to_course($course->id, $ids[$name]);
            \core_competency\api::add_competency_to_course_module($pages[$name]->cmid, $ids[$name]);
        }
        $learner = $this->learner($course);
        $this->cron();
        set_config('concepts', 'competency', 'local_lmsrec');
        $this->assertSame([], $this->shown($learner, $course));

        $this->assertStringContainsString('Building a new cache', $this->cron());
        $this->assertSame(['Reading', 'Writing'], $this->shown($learner, $course));
        $this->assertSame(['Page on Reading', 'Page on Writing'], $this->shown($learner, $course, field: 'detail'));

        \core_competency\api::grade_competency_in_course($course->id, $learner->id, $ids['Reading'], 4);
        $this->cron();
        $this->assertSame(['Writing'], $this->shown($learner, $course));

        $this->view($learner, $pages['Writing']);
        $this->cron();
        $this->assertSame([], $this->shown($learner, $course));
    }
}
