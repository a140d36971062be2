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

/**
 * A synthetic campus, acted out through Moodle's own functions so that it fires the real events.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class campus {
    /** @var string That of learner1, learner2 and so on, of teacher1 and so on, and of manager1. */
    public const PASSWORD = 'Campus-pass1!';
    /** @var string[][] The courses of each category, in the order in which most learners take them. */
    private const COURSES = [
        'Computing' => ['Programming in Python', 'Data Structures', 'Databases', 'Web Development', 'Networks', 'Machine Learning'],
        'Mathematics' => ['Algebra', 'Calculus', 'Probability', 'Statistics', 'Linear Algebra', 'Optimisation'],
        'Business' => ['Accounting', 'Marketing', 'Project Management', 'Economics', 'Negotiation', 'Entrepreneurship'],
        'Design' => ['Drawing', 'Colour and Light', 'Typography', 'Photography', 'Interaction Design', 'Animation'],
    ];
    /** @var string[] The type of each activity of a course, three to a section. */
    private const ACTIVITIES = [
        'Welcome' => 'page', 'Key ideas' => 'page', 'Questions and answers' => 'forum',
        'Worked examples' => 'page', 'Check your understanding' => 'quiz', 'Common mistakes' => 'page',
        'Case study' => 'page', 'Project' => 'assign', 'Further reading' => 'page',
    ];

    /** @var int|null The time that is being acted out. */
    public static ?int $now = null;

    /** @var testing_data_generator Makes users, courses and activities. */
    private readonly testing_data_generator $generator;
    /** @var stdClass[][] The courses of each category, each with its "teacher" and "cmids". */
    private array $tracks = [];

    /**
     * Makes the staff and the courses.
     *
     * @param int $start
     */
    public function __construct(
        /** @var int When the campus opened. */
        private readonly int $start,
    ) {
        $this->generator = new testing_data_generator();
        self::$now = $start;
        $this->generator->role_assign('manager', $this->user('Manager', 1)->id);
        foreach (self::COURSES as $name => $titles) {
            $category = $this->generator->create_category(['name' => $name]);
            $teachers = array_map(fn(int $n): stdClass => $this->user('Teacher', 2 * count($this->tracks) + $n), [1, 2]);
            $make = fn(string $title, int $n): stdClass => $this->course($title, $category->id, $teachers[$n % 2]);
            $this->tracks[] = array_map($make, $titles, array_keys($titles));
        }
    }

    /**
     * Makes learners, and acts out their studies up to yesterday in the order of time.
     *
     * @param int $learners
     */
    public function study(int $learners): void {
        $steps = [];
        foreach (range(1, $learners) as $number) {
            array_push($steps, ...$this->plan($this->user('Learner', $number), $number));
        }
        usort($steps, fn(array $a, array $b): int => $a[0] <=> $b[0]);
        foreach ($steps as [$time, $user, $action]) {
            if ($time < time() - DAYSECS) {
                self::$now = $time;
                \core\session\manager::set_user(clone $user);
                $action();
            }
        }
        self::$now = null;
        $this->backdate();
    }

    /**
     * What one learner will do. The first is always halfway through a second course.
     *
     * @param stdClass $user
     * @param int $number
     * @return array[] The time, the user and the action of each step.
     */
    private function plan(stdClass $user, int $number): array {
        $steps = [];
        $isfirst = $number === 1;
        $time = $isfirst ? time() - 40 * DAYSECS : mt_rand($this->start + DAYSECS, time() - 10 * DAYSECS);
        $ability = $isfirst ? 0.3 : mt_rand(40, 95) / 100;
        $track = $this->tracks[($number - 1) % count($this->tracks)];
        $courses = $isfirst ? $track : array_values(array_filter($track, fn(): bool => mt_rand(0, 3) > 0));
        $courses = array_slice($courses, 0, $isfirst ? 2 : mt_rand(2, 5));
        if (!$isfirst && !mt_rand(0, 2)) {
            $courses[] = $this->tracks[$number % count($this->tracks)][0];
        }
        foreach ($courses as $place => $course) {
            $method = $isfirst || mt_rand(0, 9) ? 'self' : 'manual';
            $enrol = fn(): bool => $this->generator->enrol_user($user->id, $course->id, 'student', $method);
            $steps[] = [$time += mt_rand(1, 9) * DAYSECS, $method === 'self' ? $user : $course->teacher, $enrol];
            $length = $isfirst ? [9, 5][$place] : mt_rand(2, 12);
            foreach (array_slice($course->cmids, 0, $length) as $cmid) {
                if ($isfirst || mt_rand(0, 7)) {
                    $steps[] = [$time += mt_rand(600, 2 * DAYSECS), $user, fn() => $this->sit($user, $course, $cmid, $ability)];
                }
            }
            if ($length === 2 && $method === 'self') {
                $steps[] = [$time += DAYSECS, $user, fn() => enrol_get_plugin('self')->unenrol_user($course->entrance, $user->id)];
            }
        }
        return $steps;
    }

    /**
     * One sitting with an activity.
     *
     * @param stdClass $user
     * @param stdClass $course
     * @param int $cmid
     * @param float $ability
     */
    private function sit(stdClass $user, stdClass $course, int $cmid, float $ability): void {
        global $DB;
        $cm = get_fast_modinfo($course->id, $user->id)->get_cm($cmid);
        $instance = $DB->get_record($cm->modname, ['id' => $cm->instance]);
        if ($cm->modname === 'assign') {
            $this->submit($user, $course, $cm, $ability);
            return;
        }
        ($cm->modname . '_view')($instance, $course, $cm->get_course_module_record(), $cm->context);
        if ($cm->modname === 'quiz') {
            $attempt = $this->generator->get_plugin_generator('mod_quiz')->create_attempt($instance->id, $user->id);
            $answers = array_map(fn(): array => ['answer' => (int) (mt_rand(0, 99) < 100 * $ability)], [1 => 1, 2, 3]);
            $quiz = \mod_quiz\quiz_attempt::create($attempt->id);
            $quiz->process_submitted_actions(time(), false, $answers);
            $quiz->process_attempt(time(), true, false, 0);
        } else if ($cm->modname === 'forum' && !mt_rand(0, 2)) {
            $discussion = mod_forum_external::add_discussion(
                $instance->id,
                'A question',
                'Could you explain the second idea again?',
            );
            $postid = $DB->get_field('forum_discussions', 'firstpost', ['id' => $discussion['discussionid']]);
            \core\session\manager::set_user(clone $course->teacher);
            mod_forum_external::add_discussion_post($postid, 'Re: A question', 'The worked examples go through it step by step.');
        }
    }

    /**
     * Submits to an assignment, and has the teacher grade it.
     *
     * @param stdClass $user
     * @param stdClass $course
     * @param cm_info $cm
     * @param float $ability
     */
    private function submit(stdClass $user, stdClass $course, cm_info $cm, float $ability): void {
        $assign = new assign($cm->context, $cm, $course);
        \mod_assign\event\course_module_viewed::create(['objectid' => $cm->instance, 'context' => $cm->context])->trigger();
        $assign->set_module_viewed();
        $notices = [];
        $assign->save_submission(
            (object) ['onlinetext_editor' => ['text' => 'My project', 'format' => FORMAT_HTML, 'itemid' => 0]],
            $notices,
        );
        \core\session\manager::set_user(clone $course->teacher);
        $grade = [
            'grade' => min(100, 100 * $ability + mt_rand(-20, 20)),
            'attemptnumber' => -1,
            'sendstudentnotifications' => false,
        ];
        $assign->save_grade($user->id, (object) $grade);
    }

    /**
     * Makes a numbered user.
     *
     * @param string $role
     * @param int $number
     * @return stdClass
     */
    private function user(string $role, int $number): stdClass {
        global $DB;
        static $hash = null;
        $user = $this->generator->create_user([
            'username' => strtolower($role) . $number,
            'firstname' => $role,
            'lastname' => $number,
        ]);
        $DB->set_field('user', 'password', $hash ??= hash_internal_user_password(self::PASSWORD), ['id' => $user->id]);
        return $user;
    }

    /**
     * Makes a course that is open to self enrolment, and has its teacher add the activities.
     *
     * @param string $title
     * @param int $categoryid
     * @param stdClass $teacher
     * @return stdClass
     */
    private function course(string $title, int $categoryid, stdClass $teacher): stdClass {
        global $DB;
        \core\session\manager::set_user(get_admin());
        $course = $this->generator->create_course([
            'fullname' => $title, 'shortname' => $title, 'category' => $categoryid, 'summary' => '',
            'numsections' => 3, 'enablecompletion' => 1, 'startdate' => $this->start,
        ]);
        $course->entrance = $DB->get_record('enrol', ['courseid' => $course->id, 'enrol' => 'self']);
        $DB->update_record('enrol', ['id' => $course->entrance->id, 'status' => ENROL_INSTANCE_ENABLED, 'customint4' => 0]);
        $DB->set_field('enrol', 'customint1', 0, ['courseid' => $course->id, 'enrol' => 'manual']);
        $this->generator->enrol_user($teacher->id, $course->id, 'editingteacher');
        $course->teacher = $teacher;
        self::paint($course);

        \core\session\manager::set_user(clone $teacher);
        foreach (['Getting started', 'Practice', 'Going further'] as $index => $name) {
            course_update_section($course, get_fast_modinfo($course)->get_section_info($index + 1), ['name' => $name]);
        }
        $course->cmids = [];
        foreach (self::ACTIVITIES as $name => $type) {
            $module = $this->generator->create_module($type, [
                'course' => $course->id, 'name' => $name, 'intro' => ' ', 'section' => 1 + intdiv(count($course->cmids), 3),
                'completion' => COMPLETION_TRACKING_AUTOMATIC, 'completionview' => 1,
                'grade' => $type === 'forum' ? 0 : 100, 'assignsubmission_onlinetext_enabled' => 1, 'submissiondrafts' => 0,
            ]);
            $course->cmids[] = $module->cmid;
            if ($type === 'quiz') {
                $this->ask($module);
            }
        }
        return $course;
    }

    /**
     * Adds three questions to a quiz.
     *
     * @param stdClass $quiz
     */
    private function ask(stdClass $quiz): void {
        $context = context_module::instance($quiz->cmid);
        $category = $this->generator->get_plugin_generator('core_question')->create_question_category([
            'contextid' => $context->id,
        ]);
        $text = ['text' => 'Is this so?', 'format' => FORMAT_HTML];
        foreach ([1, 2, 3] as $number) {
            $question = question_bank::get_qtype('truefalse')->save_question((object) ['qtype' => 'truefalse'], (object) [
                'category' => "$category->id,$context->id", 'name' => "Question $number", 'questiontext' => $text,
                'defaultmark' => 1, 'penalty' => 1, 'correctanswer' => 1, 'feedbacktrue' => $text, 'feedbackfalse' => $text,
                'generalfeedback' => $text, 'showstandardinstruction' => 0,
            ]);
            quiz_add_quiz_question($question->id, $quiz);
        }
        \mod_quiz\quiz_settings::create($quiz->id)->get_grade_calculator()->recompute_quiz_sumgrades();
    }

    /**
     * Gives two courses in three an image.
     *
     * @param stdClass $course
     */
    private static function paint(stdClass $course): void {
        if ($course->id % 3 === 0) {
            return;
        }
        $image = imagecreatetruecolor(1200, 600);
        $tint = [mt_rand(20, 150), mt_rand(70, 160), mt_rand(90, 200)];
        imagefill($image, 0, 0, imagecolorallocate($image, ...$tint));
        foreach (range(1, 12) as $unused) {
            $size = mt_rand(200, 600);
            imagefilledellipse(
                $image,
                mt_rand(0, 1200),
                mt_rand(0, 600),
                $size,
                $size,
                imagecolorallocatealpha($image, 255, 255, 255, 110),
            );
        }
        imagepng($image, $path = make_request_directory() . '/cover.png');
        get_file_storage()->create_file_from_pathname([
            'contextid' => context_course::instance($course->id)->id, 'component' => 'course', 'filearea' => 'overviewfiles',
            'itemid' => 0, 'filepath' => '/', 'filename' => 'cover.png',
        ], $path);
    }

    /**
     * Gives the rows of Moodle's tables the times of their events.
     */
    private function backdate(): void {
        global $DB;
        get_log_manager(true);
        $columns = [
            '\core\event\user_enrolment_created' => ['user_enrolments', 'timecreated'],
            '\core\event\course_module_completion_updated' => ['course_modules_completion', 'timemodified'],
            '\core\event\user_graded' => ['grade_grades', 'timecreated'],
            '\mod_quiz\event\attempt_started' => ['quiz_attempts', 'timestart'],
            '\mod_quiz\event\attempt_submitted' => ['quiz_attempts', 'timefinish'],
            '\mod_forum\event\post_created' => ['forum_posts', 'created'],
        ];
        foreach ($columns as $eventname => [$table, $column]) {
            foreach ($DB->get_records('logstore_standard_log', ['eventname' => $eventname], 'id') as $row) {
                $DB->set_field($table, $column, $row->timecreated, ['id' => $row->objectid]);
            }
        }
    }
}
