<?php

declare(strict_types=1);

namespace Lmsrec;

use FFI;
use FFI\CData;
use Lmsrec\Exception\InvalidArgumentException;
use Lmsrec\Internal\Decoder;
use Lmsrec\Internal\Handle;
use Lmsrec\Internal\Api;

/**
 * The lists of one call. They stay in the library's memory, outside `memory_limit`, and each is
 * copied when it is read. They outlive their engine.
 *
 * @implements \IteratorAggregate<int, ItemList>
 */
final class Lists implements \Countable, \IteratorAggregate
{
    private readonly Handle $handle;

    /**
     * @internal
     * @param callable(CData, CData): int $call Makes the lists.
     */
    public function __construct(private readonly Api $api, callable $call)
    {
        $free = static fn (CData $lists) => $api->ffi->lmsrec_lists_free($lists);
        $this->handle = new Handle($api->create('lmsrec_lists', $call), $free, 'the lists');
    }

    public function count(): int
    {
        return $this->handle->with(fn (CData $lists): int => $this->api->ffi->lmsrec_lists_count($lists));
    }

    /** The list at `$index`, from 0. */
    public function get(int $index): ItemList
    {
        if ($index < 0) {
            throw new InvalidArgumentException("`index` is $index, but lists are counted from 0");
        }
        $api = $this->api;
        $list = $api->sized('lmsrec_list');
        $place = FFI::addr($list);
        return $this->handle->with(static function (CData $lists) use ($api, $index, $list, $place): ItemList {
            $api->check(fn (CData $error): int => $api->ffi->lmsrec_lists_get($lists, $index, $place, $error));
            return Decoder::itemList($api, $list);
        });
    }

    /** @return \Generator<int, ItemList> */
    public function getIterator(): \Generator
    {
        for ($index = 0, $count = $this->count(); $index < $count; $index++) {
            yield $this->get($index);
        }
    }

    /** Frees the lists before their destructor would. Those that were read stay valid. */
    public function close(): void
    {
        $this->handle->close();
    }
}
