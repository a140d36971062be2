<?php

declare(strict_types=1);

namespace Lmsrec;

/** Why an item is in a list. */
final class Reason
{
    /**
     * @param ?ReasonCode $code Null for a code of a newer library: show `$text` then.
     * @param ?string $item The id that the code calls ITEM.
     * @param ?string $subject The id that the code calls SUBJECT.
     * @param string $text The same in English. It is plain text that a page must escape.
     */
    public function __construct(
        public readonly ?ReasonCode $code,
        public readonly ?string $item,
        public readonly ?string $subject,
        public readonly string $text,
    ) {
    }
}
