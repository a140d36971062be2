<?php

declare(strict_types=1);

namespace Lmsrec;

/** One learner of `Engine::recommendEach`. */
final class Learner
{
    /**
     * @param int|string|null $id Null for a guest.
     * @param int|string|null $group Stands in for their group in the cache.
     * @param ?array<Record> $history Stands in for their events in the cache, even if empty. It is not stored.
     * @param ?array<int|string> $allow As in the request, whose own lists apply too.
     * @param array<int|string> $deny
     */
    public function __construct(
        public readonly int|string|null $id = null,
        public readonly int|string|null $group = null,
        public readonly ?array $history = null,
        public readonly ?array $allow = null,
        public readonly array $deny = [],
    ) {
    }
}
