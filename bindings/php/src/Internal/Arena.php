<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI;
use FFI\CData;
use Lmsrec\Exception\InvalidArgumentException;

/**
 * The C memory behind one call's arguments. A C pointer keeps nothing alive, so this must outlive the call.
 *
 * @internal
 */
final class Arena
{
    /** Strings share blocks of this many bytes, to save allocations. */
    private const BLOCK = 2048;

    /** @var list<CData> */
    private array $blocks = [];
    private ?CData $block = null;
    private int $used = self::BLOCK;

    public function __construct(private readonly Api $api)
    {
    }

    /** An id or path as a string that C reads whole. */
    public static function checked(mixed $text, string $name): string
    {
        if (\is_int($text)) {
            return (string) $text;
        }
        if (!\is_string($text)) {
            throw new InvalidArgumentException("`$name` takes strings or integers, not " . get_debug_type($text));
        }
        if (\str_contains($text, "\0")) {
            throw new InvalidArgumentException("`$name` holds a NUL");
        }
        return $text;
    }

    /** A pointer to `$count` zeroed values. */
    public function allocate(string $type, int $count): CData
    {
        // FFI refuses to store an owning array in a field, and the sum is a plain pointer.
        return $this->block($type, $count) + 0;
    }

    /** PHP keeps each array type until the request ends, so there are only a few sizes. */
    private function block(string $type, int $count): CData
    {
        $size = 1 << \strlen(\decbin(max(1, $count - 1)));
        return $this->blocks[] = $this->api->ffi->new($this->api->type("{$type}[$size]"));
    }

    public function stride(string $type): int
    {
        return $this->api->type($type)->getSize();
    }

    public function text(mixed $text, string $name): CData
    {
        $text = self::checked($text, $name);
        $length = \strlen($text);
        if ($this->used + $length >= self::BLOCK) {
            // An array, since adding to a pointer would leave a type behind each time.
            $this->block = $this->block('char', max(self::BLOCK, $length + 1));
            $this->used = 0;
        }
        $place = $this->block + $this->used;
        FFI::memcpy($place, $text, $length);
        $this->used += $length + 1;
        return $place;
    }

    public function optionalText(int|string|null $text, string $name): ?CData
    {
        return $text === null ? null : $this->text($text, $name);
    }

    /** @param array<int|string> $texts */
    public function texts(array $texts, string $name): ?CData
    {
        if ($texts === []) {
            return null;
        }
        $pointers = $this->allocate('char *', \count($texts));
        foreach (array_values($texts) as $index => $text) {
            $pointers[$index] = $this->text($text, $name);
        }
        return $pointers;
    }
}
