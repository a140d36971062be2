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

namespace local_lmsrec\local\concepts;

/**
 * The activities of a course that have a page of their own, in the order of the course page.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class outline {
    /** @var \cm_info[] By id. */
    public readonly array $activities;

    /**
     * Reads a course.
     *
     * @param \stdClass $course
     * @param int $userid Whose view of it is wanted, or -1 for nobody's.
     */
    public function __construct(
        /** @var \stdClass The course. */
        public readonly \stdClass $course,
        int $userid = -1,
    ) {
        $sections = get_fast_modinfo($course, $userid)->get_listed_section_info_all();
        $this->activities = array_replace([], ...array_map(self::within(...), $sections));
    }

    /**
     * The activities that a learner may see and can enter now. Staff get no hidden ones either.
     *
     * @param \stdClass $course
     * @param int $userid
     * @return \cm_info[] By id.
     */
    public static function open_to(\stdClass $course, int $userid): array {
        // An activity is "uservisible" even to those who are not in its course.
        if (!can_access_course($course, $userid, '', true)) {
            return [];
        }
        $isopen = fn(\cm_info $cm): bool => $cm->visible && !$cm->is_stealth()
            && $cm->uservisible && $cm->is_visible_on_course_page() && $cm->get_section_info()->uservisible
            && !self::is_for_other_groups($cm, $userid);
        return array_filter((new self($course, $userid))->activities, $isopen);
    }

    /**
     * The activities that must be completed before one opens, by its own restrictions and its sections'.
     *
     * @param \cm_info $cm
     * @return int[]
     */
    public function prerequisites(\cm_info $cm): array {
        $section = $cm->get_section_info();
        $parent = $section->get_component_instance();
        $required = [
            ...$this->required(json_decode($cm->availability ?? ''), $cm->id, null),
            ...$this->required(json_decode($section->availability ?? ''), null, $section->id),
            ...($parent instanceof \core_courseformat\sectiondelegatemodule ? $this->prerequisites($parent->get_cm()) : []),
        ];
        return array_values(array_intersect(array_unique($required), array_keys($this->activities)));
    }

    /**
     * The activities whose completion a restriction needs in any case. One of several alternatives is not needed.
     *
     * @param \stdClass|null $rule A tree of conditions, or one of them.
     * @param int|null $cmid
     * @param int|null $sectionid
     * @return int[]
     */
    private function required(?\stdClass $rule, ?int $cmid, ?int $sectionid): array {
        if (($rule->type ?? '') === 'completion') {
            $first = (int) (new \availability_completion\condition($rule))->get_cmid($this->course, $cmid, $sectionid);
            return in_array($rule->e, [COMPLETION_COMPLETE, COMPLETION_COMPLETE_PASS]) ? [$first] : [];
        }
        $operator = $rule->op ?? '';
        if ($operator === '&' || ($operator === '|' && count($rule->c) === 1)) {
            return array_merge(...array_map(fn(\stdClass $part): array => $this->required($part, $cmid, $sectionid), $rule->c));
        }
        return [];
    }

    /**
     * The activities of a section, with those of its subsections in their places.
     *
     * @param \section_info $section
     * @return \cm_info[] By id.
     */
    private static function within(\section_info $section): array {
        $activities = [];
        foreach ($section->get_sequence_cm_infos() as $cm) {
            if ($subsection = $cm->get_delegated_section_info()) {
                $activities += self::within($subsection);
            } else if ($cm->has_view() && !$cm->deletioninprogress && $cm->modname !== 'qbank') {
                $activities[$cm->id] = $cm;
            }
        }
        return $activities;
    }

    /**
     * Whether an activity is in separate groups, of a grouping that the learner is not in.
     *
     * @param \cm_info $cm
     * @param int $userid
     * @return bool
     */
    private static function is_for_other_groups(\cm_info $cm, int $userid): bool {
        return $cm->groupingid && $cm->effectivegroupmode == SEPARATEGROUPS
            && !$cm->get_modinfo()->get_groups($cm->groupingid)
            && !has_capability('moodle/site:accessallgroups', $cm->context, $userid);
    }
}
