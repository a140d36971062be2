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

namespace local_lmsrec\local;

/**
 * Says which courses a learner may see, and which of those they can enrol in by themselves.
 *
 * Moodle's own test of self enrolment reads the current user and makes several queries for each course. This one
 * works in cron too, and makes the same few for any number of courses.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class course_access {
    /** @var string[] The methods by which learners enrol themselves, for free or for a fee. */
    public const SELF_SERVICE = ['self', 'fee', 'paypal'];

    /** @var \stdClass[] The courses that are not hidden, by id, each with its "context" and "categorycontext". */
    public readonly array $courses;
    /** @var \stdClass[] Their enrolment methods that are open now. */
    public readonly array $entrances;

    /**
     * Reads the courses.
     *
     * @param array|null $courseids
     */
    public function __construct(
        /** @var int[]|null Their ids, or null for all that have an open enrolment method. */
        private readonly ?array $courseids = null,
    ) {
        $entrances = $this->read_entrances();
        $this->courses = self::read_courses($courseids ?? array_unique(array_column($entrances, 'courseid')));
        $this->entrances = array_filter($entrances, function (\stdClass $entrance): bool {
            $course = $this->courses[$entrance->courseid] ?? null;
            return $course && (!$course->enddate || $course->enddate > time());
        });
    }

    /**
     * Whether a user may see that a course exists.
     *
     * @param int $courseid
     * @param int $userid
     * @return bool
     */
    public function is_visible(int $courseid, int $userid): bool {
        $course = $this->courses[$courseid] ?? null;
        return $course && \core_course_category::can_view_course_info($course, $userid);
    }

    /**
     * The courses that a user is not in, may see, and can enrol in now.
     *
     * @param int $userid
     * @return int[]
     */
    public function open_to(int $userid): array {
        global $DB;
        if (!$this->entrances) {
            return [];
        }
        $enrolled = (new scope([$userid]))->enrolments()[$userid] ?? [];
        $open = $allowed = [];
        foreach ($this->entrances as $entrance) {
            $course = $this->courses[$entrance->courseid];
            if ($entrance->cohortid) {
                $cohorts ??= array_flip($DB->get_fieldset('cohort_members', 'cohortid', ['userid' => $userid]));
            }
            if (isset($enrolled[$course->id]) || ($entrance->cohortid && !isset($cohorts[$entrance->cohortid]))) {
                continue;
            }
            // Across a whole site, one course answers for those of its category that have no overrides.
            $key = $this->courseids === null && !$entrance->overridden ? "$entrance->enrol in $course->category" : $entrance->id;
            $allowed[$key] ??= $this->is_visible($course->id, $userid)
                && ($entrance->enrol !== 'self' || has_capability('enrol/self:enrolself', $course->context, $userid));
            if ($allowed[$key]) {
                $open[$course->id] = (int) $course->id;
            }
        }
        return array_values($open);
    }

    /**
     * The enrolment methods that are within their dates, have a place left and ask for no key.
     *
     * @return \stdClass[]
     */
    private function read_entrances(): array {
        global $DB;
        [$methods, $params] = $DB->get_in_or_equal(array_filter(self::SELF_SERVICE, 'enrol_is_enabled'), onemptyitems: '');
        [$in, $ids] = $this->courseids === null ? ['> 0', []] : $DB->get_in_or_equal($this->courseids, onemptyitems: 0);
        $overridden = $this->courseids !== null ? '0' : "(
            SELECT COUNT(1)
              FROM {context} ctx
              JOIN {role_capabilities} rc ON rc.contextid = ctx.id AND rc.capability = ?
             WHERE ctx.instanceid = e.courseid AND ctx.contextlevel = " . CONTEXT_COURSE . ')';
        $sql = "SELECT e.id, e.courseid, e.enrol, CASE WHEN e.enrol = 'self' THEN e.customint5 END AS cohortid,
                       $overridden AS overridden
                  FROM {enrol} e
                 WHERE e.enrol $methods AND e.courseid $in AND e.status = ?
                       AND COALESCE(e.enrolstartdate, 0) <= ? AND (COALESCE(e.enrolenddate, 0) = 0 OR e.enrolenddate >= ?)
                       AND (e.enrol <> 'self' OR (
                           e.customint6 = 1 AND COALESCE(e.password, '') = '' AND (
                               COALESCE(e.customint3, 0) <= 0
                               OR e.customint3 > (SELECT COUNT(1) FROM {user_enrolments} ue WHERE ue.enrolid = e.id))))
              ORDER BY e.id";
        $capability = $this->courseids !== null ? [] : ['enrol/self:enrolself'];
        return $DB->get_records_sql($sql, [...$capability, ...$params, ...$ids, ENROL_INSTANCE_ENABLED, time(), time()]);
    }

    /**
     * Those of some courses that are not hidden, and are under no hidden category.
     *
     * @param int[] $courseids
     * @return \stdClass[]
     */
    private static function read_courses(array $courseids): array {
        global $DB;
        $courses = [];
        $columns = \context_helper::get_preload_record_columns_sql('ctx');
        foreach (array_chunk($courseids, 5000) as $chunk) {
            [$in, $params] = $DB->get_in_or_equal($chunk);
            $sql = "SELECT c.id, c.fullname, c.category, c.visible, c.enddate, $columns
                      FROM {course} c
                      JOIN {context} ctx ON ctx.instanceid = c.id AND ctx.contextlevel = ?
                     WHERE c.visible = 1 AND c.id $in";
            $courses += $DB->get_records_sql($sql, [CONTEXT_COURSE, ...$params]);
        }
        $categories = self::read_categories(array_unique(array_column($courses, 'category')));
        $courses = array_filter($courses, fn(\stdClass $course): bool => isset($categories[$course->category]));
        foreach ($courses as $course) {
            \context_helper::preload_from_record($course);
            $course->context = \context_course::instance($course->id);
            $course->categoryname = $categories[$course->category]->name;
        }
        return $courses;
    }

    /**
     * Those of some categories that are not hidden, and are under no hidden one. Their contexts are loaded.
     *
     * @param int[] $categoryids
     * @return \stdClass[]
     */
    private static function read_categories(array $categoryids): array {
        global $DB;
        [$in, $params] = $DB->get_in_or_equal($categoryids, onemptyitems: 0);
        $below = $DB->sql_concat('up.path', "'/%'");
        $sql = 'SELECT cc.id, cc.name, ' . \context_helper::get_preload_record_columns_sql('ctx') . "
                  FROM {course_categories} cc
                  JOIN {context} ctx ON ctx.instanceid = cc.id AND ctx.contextlevel = ?
                 WHERE cc.id $in AND cc.visible = 1 AND NOT EXISTS (
                       SELECT 1 FROM {course_categories} up WHERE up.visible = 0 AND cc.path LIKE $below)";
        $categories = $DB->get_records_sql($sql, [CONTEXT_COURSECAT, ...$params]);
        array_map(\context_helper::preload_from_record(...), $categories);
        return $categories;
    }
}
