<?php

declare(strict_types=1);

namespace Lmsrec;

/** How far the host has read one of its own sources. `Engine::status` gives it back, as a string. */
final class Cursor
{
    public function __construct(
        public readonly string $name,
        public readonly int|string $value,
    ) {
    }
}
