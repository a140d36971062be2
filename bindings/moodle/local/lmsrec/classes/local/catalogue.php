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

use Lmsrec\Engine;
use Lmsrec\ItemStatus;
use Lmsrec\Kind;
use Lmsrec\Record;
use local_lmsrec\local\concepts\concepts;
use local_lmsrec\local\concepts\outline;

/**
 * Keeps the cache up to date on courses, their teachers and topics, and their concepts.
 *
 * A course is read again when its cache revision changes, which also catches what has no event, such as moving
 * an activity.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class catalogue {
    /** @var string What the cache has been told of each course. */
    public const TABLE = 'local_lmsrec_course';
    /** @var int The courses of one step. */
    private const BATCH = 20;

    /**
     * Makes a catalogue for one run of a task.
     *
     * @param Engine $engine
     */
    public function __construct(
        /** @var Engine The library's engine. */
        private readonly Engine $engine,
    ) {
    }

    /**
     * Has courses read again.
     *
     * @param int[]|null $courseids Null for all.
     */
    public static function mark(?array $courseids = null): void {
        global $DB;
        [$in, $params] = $courseids === null ? ['> 0', []] : $DB->get_in_or_equal($courseids, onemptyitems: 0);
        $DB->set_field_select(self::TABLE, 'cacherev', 0, "courseid $in", $params);
    }

    /**
     * Has all courses sent again, to a new cache.
     */
    public static function resend_all(): void {
        global $DB;
        $DB->execute('UPDATE {' . self::TABLE . '} SET cacherev = 0, fingerprint = NULL, concepts = NULL');
    }

    /**
     * Sends the next courses that have changed or gone.
     *
     * @return bool Whether there may be more.
     */
    public function step(): bool {
        global $DB;
        $gone = $DB->get_records_select(self::TABLE, 'courseid NOT IN (SELECT id FROM {course})', null, '', '*', 0, self::BATCH);
        foreach ($gone as $told) {
            $this->engine->record([
                Record::course($told->courseid, status: ItemStatus::Retired),
                Record::teacher($told->courseid, null),
                Record::topic($told->courseid, null),
                ...self::retirements($told, []),
            ]);
            $DB->delete_records(self::TABLE, ['id' => $told->id]);
        }
        // New courses come first, and an original before its copies.
        $sql = 'SELECT c.*
                  FROM {course} c
             LEFT JOIN {' . self::TABLE . '} told ON told.courseid = c.id
                 WHERE c.id <> ? AND (told.id IS NULL OR told.cacherev <> c.cacherev)
              ORDER BY CASE WHEN told.fingerprint IS NULL THEN 0 ELSE 1 END, c.id';
        $courses = $DB->get_records_sql($sql, [SITEID], 0, self::BATCH);
        array_map($this->send(...), $courses);
        return max(count($gone), count($courses)) === self::BATCH;
    }

    /**
     * Reads a course, and sends it if the cache has something else.
     *
     * @param \stdClass $course
     */
    private function send(\stdClass $course): void {
        global $DB;
        $told = $DB->get_record(self::TABLE, ['courseid' => $course->id])
            ?: (object) ['courseid' => $course->id, 'series' => $course->originalcourseid ?: $course->id, 'concepts' => null];
        $told->cacherev = $course->cacherev;
        try {
            $outline = new outline($course);
            $told->series = self::series($outline, $told->series);
            $records = [...self::describe($course, $told->series), ...concepts::chosen()->catalogue($outline, $told->series)];
        } catch (\Throwable $fault) {
            // One damaged course must not hold up the others.
            mtrace("The activities of course $course->id cannot be read: {$fault->getMessage()}");
            $records = self::describe($course, $told->series);
        }
        $fingerprint = sha1(serialize($records));
        if ($fingerprint !== ($told->fingerprint ?? null)) {
            $concepts = array_filter($records, fn(Record $record): bool => $record->kind === Kind::Concepts);
            $ids = array_column(array_column($concepts, 'fields'), 'concept_id');
            $this->engine->record([...$records, ...self::retirements($told, $ids)]);
            $told->fingerprint = $fingerprint;
            $told->concepts = json_encode($ids);
        }
        // Showing an activity, or lifting a restriction, changes what is open but not the catalogue.
        list_store::mark_all($course->id);
        if (isset($told->id)) {
            $DB->update_record(self::TABLE, $told);
        } else {
            $DB->insert_record(self::TABLE, $told);
        }
    }

    /**
     * The id of the first course of a course's series.
     *
     * @param outline $outline
     * @param int $earlier The answer if its original has been deleted.
     * @return int
     */
    private static function series(outline $outline, int $earlier): int {
        global $DB;
        $course = $outline->course;
        $original = $course->originalcourseid ? $DB->get_record('course', ['id' => $course->originalcourseid]) : null;
        if (!$original) {
            return $earlier;
        }
        if (!series::is_rerun($outline, new outline($original))) {
            return $course->id;
        }
        return $DB->get_field(self::TABLE, 'series', ['courseid' => $original->id]) ?: $original->id;
    }

    /**
     * The rows of a course itself.
     *
     * @param \stdClass $course
     * @param int $series
     * @return Record[]
     */
    private static function describe(\stdClass $course, int $series): array {
        $records = [
            Record::course($course->id, text::title($course->fullname), $series),
            Record::topic($course->id, "category:$course->category"),
        ];
        foreach (\core_tag_tag::get_item_tags('core', 'course', $course->id) as $tag) {
            $records[] = Record::topic($course->id, "tag:$tag->id");
        }
        $teachers = array_keys(staff::teaching('ctx.instanceid = :courseid', ['courseid' => $course->id]));
        foreach ($teachers ?: [null] as $userid) {
            $records[] = Record::teacher($course->id, $userid);
        }
        return $records;
    }

    /**
     * The rows that retire the concepts that a course no longer has.
     *
     * @param \stdClass $told
     * @param int[] $ids Those that it has.
     * @return Record[]
     */
    private static function retirements(\stdClass $told, array $ids): array {
        return array_map(
            fn(int $id): Record => Record::concept($id, course: $told->courseid, status: ItemStatus::Retired),
            array_values(array_diff(json_decode($told->concepts ?? '[]'), $ids)),
        );
    }
}
