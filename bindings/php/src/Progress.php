<?php

declare(strict_types=1);

namespace Lmsrec;

/** Where a long call is. */
final class Progress
{
    /**
     * @param ?Stage $stage Null for a stage of a newer library.
     * @param int $epoch While training, the pass over the data, from 1. Otherwise 0.
     */
    public function __construct(
        public readonly ?Stage $stage,
        public readonly int $epoch,
        public readonly int $done,
        public readonly int $total,
    ) {
    }
}
