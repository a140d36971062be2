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

use local_lmsrec\local\concepts\concepts;
use local_lmsrec\local\consent;
use local_lmsrec\local\course_access;
use local_lmsrec\local\feedback;
use local_lmsrec\local\list_store;
use local_lmsrec\local\live;
use local_lmsrec\local\scope;
use local_lmsrec\local\source\grades;
use local_lmsrec\local\text;

/**
 * A learner's lists, with only what they may see and can enter at this moment.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class api {
    /** @var int The most entries in a list. */
    public const MOST = 10;

    /**
     * A learner's lists for a place. The caller checks that the current user may have them.
     *
     * @param int $userid
     * @param int $courseid A course, or 0 for the site.
     * @param int $limit
     * @return entry[][] Under "courses" for the site, and under "next" and "review" for a course.
     */
    public static function lists(int $userid, int $courseid, int $limit): array {
        $limit = max(1, min(self::MOST, $limit));
        $lists = match (true) {
            consent::is_refused($userid) => [],
            $courseid === 0 => ['courses' => self::courses($userid, $limit)],
            default => self::concepts($userid, get_course($courseid), $limit),
        };
        return $lists + ($courseid ? ['next' => [], 'review' => []] : ['courses' => []]);
    }

    /**
     * The context in which the capabilities for a place apply.
     *
     * @param int $courseid
     * @return \context
     */
    public static function context(int $courseid): \context {
        return $courseid ? \context_course::instance($courseid) : \context_system::instance();
    }

    /**
     * One item that could be in a user's lists now, if it exists.
     *
     * @param int $userid
     * @param int $courseid A course, or 0 if the item is a course.
     * @param int $id
     * @return entry|null
     */
    public static function find(int $userid, int $courseid, int $id): ?entry {
        if ($courseid) {
            $concepts = concepts::chosen();
            $concept = $concepts->available(get_course($courseid), $userid)[$id] ?? null;
            return $concept ? entry::of_concept($concepts->type(), $id, $concept, $userid, '') : null;
        }
        $access = new course_access([$id]);
        return $access->open_to($userid) ? entry::of_course($access->courses[$id], '') : null;
    }

    /**
     * The list of courses.
     *
     * @param int $userid
     * @param int $limit
     * @return entry[]
     */
    private static function courses(int $userid, int $limit): array {
        $lists = live::lists($userid, 0, fn(): array => (new course_access())->open_to($userid)) ?? list_store::read($userid, 0);
        $items = $lists['courses'] ?? [];
        if (!$items) {
            return [];
        }
        $access = new course_access(array_unique([...array_column($items, 0), ...array_column($items, 2)]));
        $open = array_diff($access->open_to($userid), feedback::dismissed($userid, 'course'));
        $entries = [];
        foreach (self::cut($items, $open, $limit) as [$id, $code, $namedid]) {
            $named = $access->is_visible($namedid, $userid) ? $access->courses[$namedid] : null;
            $reason = self::reason($code, 'course', $named ? text::plain($named->fullname, $named->context) : null);
            $entries[] = entry::of_course($access->courses[$id], $reason);
        }
        return $entries;
    }

    /**
     * The lists in a course.
     *
     * @param int $userid
     * @param \stdClass $course
     * @param int $limit
     * @return entry[][]
     */
    private static function concepts(int $userid, \stdClass $course, int $limit): array {
        $concepts = concepts::chosen();
        $type = $concepts->type();
        $available = $concepts->available($course, $userid);
        if (!$available) {
            return [];
        }
        $context = \context_course::instance($course->id);
        $lists = live::lists($userid, $course->id, fn(): array => array_keys($available)) ?? list_store::read($userid, $course->id);
        if (($lists['type'] ?? null) !== $type) {
            return [];
        }
        $open = array_diff(array_keys($available), feedback::dismissed($userid, $type));
        $next = self::cut($lists['next'], $open, $limit);

        $review = $lists['review'];
        if (in_array('lowscore', array_column($review, 1), true)) {
            $hidden = grades::hidden(new scope([$userid], $course->id))[$userid] ?? [];
            $betraysgrade = fn(array $item): bool => $item[1] === 'lowscore'
                && array_filter($available[$item[0]]->activities ?? [], fn(\cm_info $cm): bool => isset($hidden[$cm->id]));
            $review = array_filter($review, fn(array $item): bool => !$betraysgrade($item));
        }
        $review = self::cut($review, array_diff($open, array_column($next, 0)), $limit);

        $entry = function (array $item) use ($available, $context, $type, $userid): entry {
            [$id, $code, $namedid] = $item;
            $named = isset($available[$namedid]) ? text::plain($available[$namedid]->name, $context) : null;
            return entry::of_concept($type, $id, $available[$id], $userid, self::reason($code, 'concept', $named));
        };
        return ['next' => array_map($entry, $next), 'review' => array_map($entry, $review)];
    }

    /**
     * The first items of a stored list that are open.
     *
     * @param array $items
     * @param int[] $open
     * @param int $limit
     * @return array
     */
    private static function cut(array $items, array $open, int $limit): array {
        $open = array_flip($open);
        return array_slice(array_filter($items, fn(array $item): bool => isset($open[$item[0]])), 0, $limit);
    }

    /**
     * A reason in the user's language. It never names a teacher, a category or a tag.
     *
     * @param string $code
     * @param string $task "course" or "concept".
     * @param string|null $named The item that it names, or null if there is none that the learner may see.
     * @return string
     */
    private static function reason(string $code, string $task, ?string $named): string {
        $identifier = "reason:$task:$code" . ($named === null ? '' : ':named');
        if (!get_string_manager()->string_exists($identifier, 'local_lmsrec')) {
            $identifier = "reason:$task:available";
        }
        return get_string($identifier, 'local_lmsrec', $named);
    }
}
