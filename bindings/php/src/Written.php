<?php

declare(strict_types=1);

namespace Lmsrec;

/** What a batch did. */
final class Written
{
    /**
     * @param int $events New and corrected events.
     * @param int $duplicates Events that the cache had already.
     * @param int $change The cache's change counter afterwards.
     * @param int $erased Records that were dropped, since they have been erased or are past the retention period.
     */
    public function __construct(
        public readonly int $events,
        public readonly int $duplicates,
        public readonly int $retracted,
        public readonly int $catalogueRows,
        public readonly int $change,
        public readonly int $erased,
    ) {
    }
}
