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
use Lmsrec\Item;
use Lmsrec\Learner;
use Lmsrec\ListKind;
use Lmsrec\Request;
use Lmsrec\Task;

/**
 * Asks the library for lists, in the form in which they are stored.
 *
 * They are longer than any that is shown, so that some are left when items are hidden or dismissed meanwhile.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class scorer {
    /** @var int The length of a list. */
    public const LENGTH = 30;
    /** @var float A review's sum below this is of something that went well within the last ten days or so. */
    private const WORTH_REVISITING = 0.3;

    /**
     * Makes a scorer.
     *
     * @param Engine $engine
     */
    public function __construct(
        /** @var Engine The library's engine. */
        private readonly Engine $engine,
    ) {
    }

    /**
     * Lists of courses.
     *
     * @param Learner[] $learners
     * @param int[] $allow The courses that are open to anybody.
     * @param int $length
     * @return array[] For each learner, in order.
     */
    public function courses(array $learners, array $allow, int $length = self::LENGTH): array {
        $lists = $this->ask($learners, new Request(Task::Course, $length, allow: $allow));
        return array_map(fn(array $items): array => ['type' => 'course', 'courses' => self::pack($items)], $lists);
    }

    /**
     * Lists of what to study and what to revisit in a course.
     *
     * @param Learner[] $learners
     * @param int $courseid
     * @param string $type That of the concepts.
     * @return array[] For each learner, in order.
     */
    public function concepts(array $learners, int $courseid, string $type): array {
        return array_map(
            fn(array $next, array $review): array => [
                'type' => $type,
                'next' => self::pack($next),
                'review' => self::pack(array_filter($review, fn(Item $item): bool => $item->score >= self::WORTH_REVISITING)),
            ],
            $this->ask($learners, new Request(Task::Concept, self::LENGTH, courses: [$courseid])),
            $this->ask($learners, new Request(Task::Concept, self::LENGTH, ListKind::Review, courses: [$courseid])),
        );
    }

    /**
     * Makes one call.
     *
     * @param Learner[] $learners
     * @param Request $request
     * @return Item[][]
     */
    private function ask(array $learners, Request $request): array {
        return array_column(iterator_to_array($this->engine->recommendEach($learners, $request)), 'items');
    }

    /**
     * A list as it is stored.
     *
     * @param Item[] $items
     * @return array
     */
    private static function pack(array $items): array {
        return array_map(
            fn(Item $item): array => [(int) $item->id, strtolower($item->reason->code?->name ?? ''), (int) $item->reason->item],
            array_values($items),
        );
    }
}
