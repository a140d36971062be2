<?php

declare(strict_types=1);

namespace Lmsrec;

/** One place in a list. */
final class Item
{
    /**
     * @param ?string $title Plain text that a page must escape.
     * @param float $score Higher is better. Scores compare within one list only.
     * @param ?string $course A concept's course.
     * @param list<string> $resources The ids of the resources that teach a concept.
     */
    public function __construct(
        public readonly string $id,
        public readonly ?string $title,
        public readonly float $score,
        public readonly ?string $course,
        public readonly array $resources,
        public readonly Reason $reason,
    ) {
    }
}
