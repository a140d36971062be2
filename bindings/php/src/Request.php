<?php

declare(strict_types=1);

namespace Lmsrec;

use Lmsrec\Exception\InvalidArgumentException;

/** What kind of list is wanted; docs/lists.md says more. Every filter applies before the list is cut. */
final class Request
{
    /**
     * @param int $top The length of each list, from 1 to 1000.
     * @param int|string|null $target What a path leads to, or what items should be like.
     * @param ?array<int|string> $allow Unless null, only these are offered: an empty array allows nothing.
     * @param array<int|string> $deny Ids that are not offered.
     * @param array<int|string> $courses Unless empty, only the concepts of these courses.
     * @param array<int|string> $topics Unless empty, only courses with one of these topics, or their concepts.
     * @param array<int|string> $interests Topics that come first for a learner without a history.
     * @param ?int $asOf When courses must be open, in milliseconds since 1970; by default, now.
     * @param float $variety From 0 to 1: how far a list is spread over teachers and topics.
     */
    public function __construct(
        public readonly Task $task = Task::Course,
        public readonly int $top = 10,
        public readonly ListKind $kind = ListKind::Next,
        public readonly int|string|null $target = null,
        public readonly ?array $allow = null,
        public readonly array $deny = [],
        public readonly array $courses = [],
        public readonly array $topics = [],
        public readonly array $interests = [],
        public readonly ?int $asOf = null,
        public readonly bool $includeDone = false,
        public readonly bool $requirePrerequisites = false,
        public readonly float $variety = 0.0,
    ) {
        // C would read 0 as 10, and a negative number as a huge one.
        if ($top < 1) {
            throw new InvalidArgumentException("`top` is $top, but must be at least 1");
        }
    }
}
