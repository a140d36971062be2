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

use local_lmsrec\local\concepts\concept;
use local_lmsrec\local\text;

/**
 * One recommendation, ready to be shown. Its texts are plain, and a page must escape them.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class entry {
    /**
     * Makes an entry.
     *
     * @param string $type
     * @param int $id
     * @param int $courseid
     * @param string $name
     * @param string $detail
     * @param string $reason
     * @param \moodle_url $url
     * @param string|null $imageurl
     */
    private function __construct(
        /** @var string "course", "activity" or "competency". */
        public readonly string $type,
        /** @var int The id of the course, of the course module, or of the competency's link to the course. */
        public readonly int $id,
        /** @var int The course that it is, or is in. */
        public readonly int $courseid,
        /** @var string Its name. */
        public readonly string $name,
        /** @var string A course's category, an activity's type, or the activity in which to study a competency. */
        public readonly string $detail,
        /** @var string Why it is recommended. */
        public readonly string $reason,
        /** @var \moodle_url Where it leads. */
        public readonly \moodle_url $url,
        /** @var string|null The address of a course's image, if it has one, or of an activity's icon. */
        public readonly ?string $imageurl,
    ) {
    }

    /**
     * The entry of a course.
     *
     * @param \stdClass $course From a course_access.
     * @param string $reason
     * @return self
     */
    public static function of_course(\stdClass $course, string $reason): self {
        return new self(
            'course',
            $course->id,
            $course->id,
            text::plain($course->fullname, $course->context),
            text::plain($course->categoryname, \context_coursecat::instance($course->category)),
            $reason,
            new \moodle_url('/course/view.php', ['id' => $course->id]),
            // Moodle serves its stand-in pattern only to those who are in the course.
            \core_course\external\course_summary_exporter::get_course_image($course) ?: null,
        );
    }

    /**
     * The entry of an activity or a competency.
     *
     * @param string $type
     * @param int $id
     * @param concept $concept
     * @param int $userid
     * @param string $reason
     * @return self
     */
    public static function of_concept(string $type, int $id, concept $concept, int $userid, string $reason): self {
        $cm = $concept->entrance($userid);
        return new self(
            $type,
            $id,
            $cm->course,
            text::plain($concept->name, $cm->context),
            $type === 'activity' ? (string) $cm->modfullname : text::plain($cm->name, $cm->context),
            $reason,
            $cm->url,
            $cm->get_icon_url()->out(false),
        );
    }
}
