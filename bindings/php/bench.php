<?php

// Times the binding beside bare C calls on structs that are built in advance, turn by turn.
//
//     php bench.php HOME
//
// HOME has a course model and learners named 0, 1, 2 and so on. It gains many events, so give a copy.

declare(strict_types=1);

use Lmsrec\{Engine, Record};
use Lmsrec\Internal\{Api, Encoder, Loader};

require __DIR__ . '/autoload.php';

const BATCH = 10_000;

/**
 * Each side prepares a turn, and gives what is then timed.
 *
 * @param array<callable(int): callable> $sides
 * @return array<float> Their median seconds.
 */
function medians(int $turns, array $sides): array
{
    $seconds = [];
    for ($turn = 0; $turn < $turns; $turn++) {
        foreach ($turn % 2 ? array_reverse($sides, true) : $sides as $side => $prepare) {
            $work = $prepare($turn);
            $start = hrtime(true);
            $work();
            $seconds[$side][] = (hrtime(true) - $start) / 1e9;
        }
    }
    return array_map(static fn (array $own): float => sort($own) ? $own[intdiv($turns, 2)] : 0.0, $seconds);
}

/** @return list<Record> */
function enrolments(string $prefix): array
{
    $enrol = static fn (int $n): Record => Record::enrolment($prefix . intdiv($n, 10), $n % 3000, time: $n);
    return array_map($enrol, range(1, BATCH));
}

$engine = Engine::open(home: $argv[1]);
$api = new Api(Loader::load(null));
$ffi = $api->ffi;
$open = static fn (FFI\CData ...$out): int => $ffi->lmsrec_engine_open(json_encode(['home' => $argv[1]]), ...$out);
[$bare, $lists] = [$api->create('lmsrec_engine', $open), $ffi->new('lmsrec_lists *')];
$place = FFI::addr($lists);

[$c, $php] = medians(4000, [
    static fn (int $n): callable => static function () use ($ffi, $bare, $place, $lists, $n): void {
        $ffi->lmsrec_engine_recommend($bare, (string) $n, null, $place, null) === 0 || exit(1);
        $ffi->lmsrec_lists_free($lists);
    },
    static fn (int $n): callable => static fn (): mixed => $engine->recommend($n),
]);
printf("One list: C %.0f us, PHP %.0f us: %.2f times as long\n", $c * 1e6, $php * 1e6, $php / $c);

[$c, $php] = medians(15, [
    static function (int $n) use ($api, $ffi, $bare): callable {
        $encoder = new Encoder($api);
        $batch = $encoder->batch(enrolments("c$n-"), null);
        return static fn (): array => [$encoder, $ffi->lmsrec_engine_record($bare, $batch, null, null) && exit(1)];
    },
    static fn (int $n): callable => static fn (): mixed => $engine->record(enrolments("php$n-")),
]);
printf("Records a second: C %.0f, PHP %.0f: %.2f of the rate\n", BATCH / $c, BATCH / $php, $c / $php);
