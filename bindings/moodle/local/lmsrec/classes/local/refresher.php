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

use Lmsrec\Learner;
use local_lmsrec\local\concepts\concepts;

/**
 * Makes the lists that are due. What each learner is eligible for is applied before a list is cut.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class refresher {
    /** @var int The rows of one step. */
    private const BATCH = 500;

    /** @var course_access All courses that are open to anybody. */
    private readonly course_access $access;
    /** @var int[] Their ids. */
    private readonly array $offered;

    /**
     * Marks the lists of courses as due if others are on offer now.
     *
     * @param scorer $scorer
     */
    public function __construct(
        /** @var scorer Asks the library. */
        private readonly scorer $scorer,
    ) {
        global $DB;
        $this->access = new course_access();
        $known = $DB->get_fieldset_select(catalogue::TABLE, 'courseid', 'fingerprint IS NOT NULL');
        $this->offered = array_values(array_intersect(array_unique(array_column($this->access->entrances, 'courseid')), $known));
        if (state::set('offered', sha1(json_encode([$this->access->entrances, $this->offered])))) {
            list_store::mark([list_store::NEWCOMER => [0 => true]], list_store::URGENT);
            list_store::mark_all(0);
        }
    }

    /**
     * Makes the next lists.
     *
     * @return bool Whether there may be more.
     */
    public function step(): bool {
        $rows = list_store::due(self::BATCH);
        $places = [];
        foreach ($rows as $row) {
            $places[$row->courseid][$row->id] = (int) $row->userid;
        }
        foreach ($places as $courseid => $userids) {
            $lists = $courseid ? $this->concepts($courseid, $userids) : $this->courses($userids);
            foreach (array_keys($userids) as $id) {
                list_store::write($id, $lists[$id] ?? null);
            }
        }
        return count($rows) === self::BATCH;
    }

    /**
     * Lists of courses.
     *
     * @param int[] $userids
     * @return array[] With the same keys.
     */
    private function courses(array $userids): array {
        $lists = [];
        foreach ($userids as $id => $userid) {
            // One at a time, since each may be denied thousands of courses.
            $lists[$id] = $userid === list_store::NEWCOMER
                ? $this->scorer->courses([new Learner()], $this->offered, 3 * scorer::LENGTH)[0]
                : $this->scorer->courses([new Learner($userid)], $this->access->open_to($userid))[0];
        }
        return $lists;
    }

    /**
     * Lists of concepts.
     *
     * @param int $courseid
     * @param int[] $userids
     * @return array[] With the same keys, but for learners to whom nothing is open.
     */
    private function concepts(int $courseid, array $userids): array {
        $concepts = concepts::chosen();
        $learners = [];
        try {
            $course = get_course($courseid);
            foreach ($userids as $id => $userid) {
                if ($available = $concepts->available($course, $userid)) {
                    $learners[$id] = new Learner($userid, allow: array_keys($available));
                }
            }
        } catch (\Throwable $fault) {
            // One damaged course must not hold up the others.
            mtrace("Course $courseid gets no lists: {$fault->getMessage()}");
            return [];
        }
        $lists = $learners ? $this->scorer->concepts($learners, $courseid, $concepts->type()) : [];
        return array_combine(array_keys($learners), $lists);
    }
}
