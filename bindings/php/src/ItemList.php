<?php

declare(strict_types=1);

namespace Lmsrec;

/**
 * One learner's list, best first.
 *
 * @implements \IteratorAggregate<int, Item>
 */
final class ItemList implements \Countable, \IteratorAggregate
{
    /**
     * @param ?string $learner Null for a guest.
     * @param list<Item> $items
     * @param ?int $modelVersion Null unless one of the home's models made it.
     * @param ?Basis $basis Null for a basis of a newer library.
     * @param ?Device $device Null for a device of a newer library.
     */
    public function __construct(
        public readonly ?string $learner,
        public readonly array $items,
        public readonly ?int $modelVersion,
        public readonly ?Basis $basis,
        public readonly ?Device $device,
    ) {
    }

    /** @return list<string> */
    public function ids(): array
    {
        return array_column($this->items, 'id');
    }

    public function count(): int
    {
        return count($this->items);
    }

    /** @return \ArrayIterator<int, Item> */
    public function getIterator(): \ArrayIterator
    {
        return new \ArrayIterator($this->items);
    }
}
