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

namespace local_lmsrec\tests;

use local_lmsrec\api;
use local_lmsrec\local\cache;
use local_lmsrec\local\history;
use local_lmsrec\local\node;

/**
 * A site with the real library. LMSREC_LIBRARY gives its path, unless the system has it.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class testcase extends \advanced_testcase {
    #[\Override]
    protected function setUp(): void {
        global $CFG;
        parent::setUp();
        require_once("$CFG->dirroot/course/lib.php");
        require_once("$CFG->libdir/gradelib.php");
        $this->resetAfterTest();
        // The observer waits for the commit.
        $this->preventResetByRollback();
        try {
            node::library();
        } catch (\Lmsrec\Exception\UnavailableException $fault) {
            $this->markTestSkipped($fault->getMessage());
        }
    }

    /**
     * Runs one of the plugin's tasks as cron does.
     *
     * @param string $name
     * @return string What it printed.
     */
    protected function cron(string $name = 'sync'): string {
        global $USER;
        $user = $USER->id;
        $this->setAdminUser();
        ob_start();
        try {
            \core\task\manager::get_scheduled_task("\\local_lmsrec\\task\\$name")->execute();
            return ob_get_contents();
        } finally {
            ob_end_clean();
            $this->setUser($user);
        }
    }

    /**
     * Makes a course that is open to self enrolment, with the id of that method as its "entrance".
     *
     * @param string $name
     * @param array $fields
     * @return \stdClass
     */
    protected function course(string $name = 'Course', array $fields = []): \stdClass {
        global $DB;
        $course = $this->getDataGenerator()->create_course($fields + ['fullname' => $name, 'enablecompletion' => 1]);
        $course->entrance = $DB->get_field('enrol', 'id', ['courseid' => $course->id, 'enrol' => 'self']);
        $DB->update_record('enrol', ['id' => $course->entrance, 'status' => ENROL_INSTANCE_ENABLED, 'customint4' => 0]);
        return $course;
    }

    /**
     * Makes an activity.
     *
     * @param \stdClass $course
     * @param string $name
     * @param array $fields
     * @param string $type
     * @return \stdClass
     */
    protected function activity(\stdClass $course, string $name, array $fields = [], string $type = 'page'): \stdClass {
        return $this->getDataGenerator()->create_module($type, $fields + [
            'course' => $course->id,
            'name' => $name,
            'section' => 1,
        ]);
    }

    /**
     * Makes a user who has enrolled in some courses.
     *
     * @param \stdClass ...$courses
     * @return \stdClass
     */
    protected function learner(\stdClass ...$courses): \stdClass {
        $user = $this->getDataGenerator()->create_user();
        foreach ($courses as $course) {
            $this->getDataGenerator()->enrol_user($user->id, $course->id, 'student', 'self');
        }
        return $user;
    }

    /**
     * Makes a teacher of a course.
     *
     * @param \stdClass $course
     * @param string $role
     * @return \stdClass
     */
    protected function teacher(\stdClass $course, string $role = 'editingteacher'): \stdClass {
        return $this->getDataGenerator()->create_and_enrol($course, $role);
    }

    /**
     * Has a user, who stays logged in, open some pages.
     *
     * @param \stdClass $user
     * @param \stdClass ...$pages
     */
    protected function view(\stdClass $user, \stdClass ...$pages): void {
        $this->setUser($user);
        foreach ($pages as $page) {
            [$course, $cm] = get_course_and_cm_from_cmid($page->cmid);
            page_view($page, $course, $cm, $cm->context);
        }
    }

    /**
     * Grades an activity, out of 100.
     *
     * @param \stdClass $user
     * @param \stdClass $activity
     * @param float|null $grade
     * @return \grade_item
     */
    protected function grade(\stdClass $user, \stdClass $activity, ?float $grade): \grade_item {
        $item = \grade_item::fetch(['courseid' => $activity->course, 'itemtype' => 'mod', 'iteminstance' => $activity->id]);
        $item->update_final_grade($user->id, $grade);
        return $item;
    }

    /**
     * The names in one of a user's lists, as it is shown now.
     *
     * @param \stdClass $user
     * @param \stdClass|null $course
     * @param string $kind
     * @param string $field
     * @return string[]
     */
    protected function shown(\stdClass $user, ?\stdClass $course = null, string $kind = 'next', string $field = 'name'): array {
        get_fast_modinfo(0, 0, true);
        return array_column(api::lists($user->id, $course->id ?? 0, api::MOST)[$course ? $kind : 'courses'], $field);
    }

    /**
     * One field of a user's facts of one kind, oldest first.
     *
     * @param \stdClass $user
     * @param string $kind
     * @param string $field
     * @return array
     */
    protected function facts(\stdClass $user, string $kind, string $field = 'itemid'): array {
        return array_column(history::find('userid = ? AND kind = ? AND retracted = 0', [$user->id, $kind]), $field);
    }

    /**
     * One of the cache's counts.
     *
     * @param string $name
     * @return int
     */
    protected function cached(string $name): int {
        return cache::current()->engine->status()['counts'][$name];
    }
}
