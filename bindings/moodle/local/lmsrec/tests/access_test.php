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

use core_external\external_api;
use local_lmsrec\local\class_summary;
use local_lmsrec\local\fact;

/**
 * The web services and the teacher's view, and who may use them.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \local_lmsrec\external\get_lists
 */
final class access_test extends tests\testcase {
    /**
     * Calls a function as a web service does, and gives its result or the code of its error.
     *
     * @param string $name
     * @param array $arguments
     * @return array|string
     */
    private function call(string $name, array $arguments): array|string {
        $_POST['sesskey'] = sesskey();
        $response = external_api::call_external_function("local_lmsrec_$name", $arguments);
        return $response['error'] ? $response['exception']->errorcode : $response['data'];
    }

    public function test_lists_are_for_their_learner_and_for_managers(): void {
        global $CFG;
        [$course, $foreign] = [$this->course('Taken'), $this->course('<script>')];
        $this->activity($course, 'Page');
        $learner = $this->learner($course);
        $this->cron();

        $this->setUser($learner);
        $this->assertSame('&lt;script&gt;', $this->call('get_lists', [])['lists'][0]['entries'][0]['name']);
        $own = $this->call('get_lists', ['courseid' => $course->id]);
        $this->assertSame('Page', $own['lists'][0]['entries'][0]['name']);
        $this->assertSame('requireloginerror', $this->call('get_lists', ['courseid' => $foreign->id]));

        $this->setAdminUser();
        $this->assertSame($own, $this->call('get_lists', ['courseid' => $course->id, 'userid' => $learner->id]));
        $this->setUser($this->teacher($course));
        $this->assertSame('nopermissions', $this->call('get_lists', ['courseid' => $course->id, 'userid' => $learner->id]));
        $this->setGuestUser();
        $this->assertSame('nopermissions', $this->call('get_lists', []));
        $this->setUser(null);
        $this->assertSame('servicerequireslogin', $this->call('get_lists', []));

        unassign_capability('local/lmsrec:view', $CFG->defaultuserroleid);
        $this->setUser($learner);
        $this->assertSame('nopermissions', $this->call('get_lists', []));
        $this->assertSame(
            'nopermissions',
            $this->call('record_feedback', ['courseid' => 0, 'id' => $foreign->id, 'response' => 'shown']),
        );
    }

    public function test_a_dismissal_applies_at_once_and_can_be_taken_back(): void {
        [$course, $hidden] = [$this->course('Dull'), $this->course('Hidden', ['visible' => 0])];
        $learner = $this->learner($this->course('Taken'));
        $this->cron();
        $this->setUser($learner);
        $respond = fn(\stdClass $to, string $response) => $this->call('record_feedback', [
            'courseid' => 0,
            'id' => $to->id,
            'response' => $response,
        ]);

        $this->assertSame(['recorded' => false], $respond($hidden, 'dismissed'));
        $this->assertSame('invalidparameter', $respond($course, 'liked'));
        $respond($course, 'opened');
        $this->assertSame(['recorded' => true], $respond($course, 'dismissed'));
        $this->assertSame([], $this->shown($learner));
        $this->cron();
        $this->assertEquals([$course->id], $this->facts($learner, fact::OPENED));
        $this->assertSame(2, $this->cached('feedback'));

        $respond($course, 'restored');
        $this->cron();
        $this->assertSame(['Dull'], $this->shown($learner));
    }

    public function test_nothing_is_recorded_while_logged_in_as_a_learner(): void {
        [$course, $learner] = [$this->course('Open'), $this->learner()];
        $this->cron();
        $this->setAdminUser();
        \core\session\manager::loginas($learner->id, \context_system::instance());
        $this->assertSame(
            ['recorded' => false],
            $this->call('record_feedback', ['courseid' => 0, 'id' => $course->id, 'response' => 'dismissed']),
        );
        $this->assertSame(['Open'], $this->shown($learner));
    }

    public function test_a_teacher_sees_the_counts_of_their_own_groups_alone(): void {
        $course = $this->course('Course', ['groupmode' => SEPARATEGROUPS]);
        [$a, $b] = [$this->activity($course, 'A'), $this->activity($course, 'B')];
        [$member, $outsider] = [$this->learner($course), $this->learner($course)];
        $tutor = $this->teacher($course, 'teacher');
        $group = $this->getDataGenerator()->create_group(['courseid' => $course->id]);
        groups_add_member($group, $member);
        groups_add_member($group, $tutor);
        $this->view($member, $a);
        $this->cron();
        $counts = function (\stdClass $user) use ($course): array {
            $this->setUser($user);
            return array_map(
                fn(array $row): int => $row['next'],
                (new class_summary($course, class_summary::require_group($course)))->rows,
            );
        };

        $this->assertSame([$b->cmid => 2, $a->cmid => 1], $counts($this->teacher($course)));
        $this->assertSame([$b->cmid => 1], $counts($tutor));
        foreach ([$outsider, $this->teacher($course, 'teacher')] as $user) {
            try {
                $counts($user);
                $this->fail('A learner, or a tutor without a group, saw the class');
            } catch (\required_capability_exception $refusal) {
                $this->assertSame('nopermissions', $refusal->errorcode);
            }
        }
    }
}
