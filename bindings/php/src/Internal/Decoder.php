<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI\CData;
use Lmsrec\Basis;
use Lmsrec\Device;
use Lmsrec\Item;
use Lmsrec\ItemList;
use Lmsrec\Reason;
use Lmsrec\ReasonCode;

/**
 * Copies a C list into value objects.
 *
 * @internal
 */
final class Decoder
{
    public static function itemList(Api $api, CData $list): ItemList
    {
        $items = [];
        $count = $list->item_count;
        if ($count > 0) {
            // A newer library's items may be longer than this header's.
            $stride = $list->item_stride;
            $first = $list->items;
            $bytes = $api->ffi->cast($api->type('char *'), $first);
            $type = $api->type('lmsrec_item *');
            for ($rank = 0; $rank < $count; $rank++) {
                $place = $bytes + $rank * $stride;
                $items[] = self::item($api->ffi->cast($type, $place));
            }
        }
        $learner = $list->learner;
        return new ItemList(
            $learner === '' ? null : $learner,
            $items,
            $list->model_version ?: null,
            Basis::tryFrom($list->basis),
            Device::tryFrom($list->device),
        );
    }

    private static function item(CData $item): Item
    {
        $resources = [];
        for ($index = 0, $count = $item->resource_count; $index < $count; $index++) {
            $resources[] = $item->resources[$index];
        }
        // Not `?:`, which would also drop the id "0".
        return new Item(
            $item->id,
            ($text = $item->title) === '' ? null : $text,
            $item->score,
            ($text = $item->course) === '' ? null : $text,
            $resources,
            new Reason(
                ReasonCode::tryFrom($item->reason),
                ($text = $item->reason_item) === '' ? null : $text,
                ($text = $item->reason_subject) === '' ? null : $text,
                $item->reason_text,
            ),
        );
    }
}
