<?php

declare(strict_types=1);

namespace Lmsrec;

use FFI;
use FFI\CData;
use Lmsrec\Internal\Arena;
use Lmsrec\Internal\Encoder;
use Lmsrec\Internal\Handle;
use Lmsrec\Internal\Api;
use Lmsrec\Internal\Options;
use Lmsrec\Internal\Reporter;

/**
 * One home folder, open. Methods with `$options` take named arguments or one array, with the keys
 * that lmsrec.h gives for that call. Every method but `close` may throw an `LmsrecException`.
 */
final class Engine
{
    private readonly Handle $handle;
    private ?\Closure $progress = null;
    private ?\Closure $log = null;

    /** @internal */
    public function __construct(private readonly Api $api, private readonly Reporter $reporter, string $options)
    {
        $ffi = $api->ffi;
        $open = static fn (CData ...$out): int => $ffi->lmsrec_engine_open($options, ...$out);
        $close = static fn (CData $engine) => $ffi->lmsrec_engine_close($engine);
        $this->handle = new Handle($api->create('lmsrec_engine', $open), $close, 'the engine');
    }

    /** Opens a home, creating it if need be. Options: `home`, `model_files`, `device`, `threads`. */
    public static function open(mixed ...$options): self
    {
        return Library::load()->open(...$options);
    }

    /** Frees the engine before its destructor would. In a callback, it cancels the call and frees it after that. */
    public function close(): void
    {
        if ($this->handle->isInUse()) {
            $this->cancel();
        }
        $this->handle->close();
        $this->progress = $this->log = null;
    }

    /**
     * Sets or removes the callback of the long calls that start from now on. It cancels one by returning
     * false, or by throwing what the call then throws. It must not exit.
     *
     * @param ?callable(Progress): mixed $callback
     */
    public function onProgress(?callable $callback): void
    {
        $this->call('lmsrec_engine_set_progress', $callback === null ? null : $this->reporter->progressPointer(), null);
        $this->progress = $callback === null ? null : $callback(...);
    }

    /**
     * Sets or removes the callback for the log lines of the calls that start from now on. What it throws,
     * the call throws once it has ended, and perhaps done its work. It must not exit.
     *
     * @param ?callable(?LogLevel, string): mixed $callback The level is null if it is newer than this package.
     */
    public function onLog(?callable $callback): void
    {
        $this->call('lmsrec_engine_set_log', $callback === null ? null : $this->reporter->logPointer(), null);
        $this->log = $callback === null ? null : $callback(...);
    }

    /** From a callback, makes the running calls throw a `CancelledException` soon. */
    public function cancel(): void
    {
        $this->call('lmsrec_engine_cancel');
    }

    /**
     * Stores all of the records and the cursor, or nothing. Sending them again changes nothing.
     *
     * @param iterable<Record> $records
     */
    public function record(iterable $records, ?Cursor $cursor = null): Written
    {
        $encoder = new Encoder($this->api);
        $counts = $this->api->sized('lmsrec_written');
        $this->call('lmsrec_engine_record', $encoder->batch(self::gather($records), $cursor), FFI::addr($counts));
        return new Written(
            $counts->events,
            $counts->duplicates,
            $counts->retracted,
            $counts->catalogue_rows,
            $counts->change,
            $counts->erased,
        );
    }

    /**
     * Imports files, all of them or none. Options: `paths`, `kind`, `map`, `encoding`, `date_order`,
     * `decimal`, `time_zone`, `dry_run`, `skip_bad_rows`.
     *
     * @return array<string, mixed>
     */
    public function import(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_import', Options::json($options));
    }

    /**
     * Trains a model and makes it the active one. Options: `task`, `model`, `seed`, `budget`, `fresh`, `settings`.
     *
     * @return array<string, mixed>
     */
    public function train(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_train', Options::json($options));
    }

    /**
     * Trains models on the earlier events and scores them on the rest. docs/evaluation.md has the options.
     *
     * @return array<string, mixed>
     */
    public function evaluate(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_evaluate', Options::json($options));
    }

    /**
     * Searches for better settings, and stores them. Options: `task`, `seed`, `trials`, `budget`.
     *
     * @return array<string, mixed>
     */
    public function tune(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_tune', Options::json($options));
    }

    /**
     * Manages the home's models. Options: `action`, and its `version`, `task`, `path` or `keep`.
     *
     * @return list<array<string, mixed>> All models afterwards.
     */
    public function models(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_models', Options::json($options));
    }

    /** Makes this engine serve a model file. The home does not change. */
    public function loadModel(string $path): void
    {
        $this->call('lmsrec_engine_load_model', Arena::checked($path, 'path'));
    }

    /** @return array<string, mixed> Among others `counts`, `cursors`, `retention_days`, `models` and `training_due`. */
    public function status(): array
    {
        return $this->json('lmsrec_engine_status');
    }

    /**
     * Says whose lists may have changed. Options: `task`, and the `change` and `time` of the last answer.
     *
     * @return array{change: int, time: int, all: bool, learners: list<string>}
     */
    public function stale(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_stale', Options::json($options));
    }

    /**
     * Erases events, learners or teachers without a trace. Options: `learners`, `teachers`, `course`,
     * `before`, `everyone`, `retention_days`.
     *
     * @return array{learners: int, teachers: int, events: int, untimed_kept: int}
     */
    public function erase(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_erase', Options::json($options, ['learners', 'teachers', 'course']));
    }

    /**
     * Everything that the cache holds on a learner.
     *
     * @return array<string, mixed>
     */
    public function exportLearner(int|string $learner): array
    {
        return $this->json('lmsrec_engine_export_learner', Options::json(['learner' => (string) $learner]));
    }

    /**
     * Writes the cache and the active models to one file. Option: `path`.
     *
     * @return array{counts: array<string, int>, models: int}
     */
    public function backup(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_backup', Options::json($options));
    }

    /**
     * Replaces the home's records, cursors and models with a backup's. What was erased stays so. Option: `path`.
     *
     * @return array<string, mixed> As for `backup`, with `erased`.
     */
    public function restore(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_restore', Options::json($options));
    }

    /**
     * Writes one HTML page on the models, the data and one course. Options: `output`, `course`.
     *
     * @return array{course: ?string}
     */
    public function report(mixed ...$options): array
    {
        return $this->json('lmsrec_engine_report', Options::json($options, ['course']));
    }

    /** One learner's list, from their records as they are now. */
    public function recommend(int|string $learner, ?Request $request = null): ItemList
    {
        return $this->lists('lmsrec_engine_recommend', $request, Arena::checked($learner, 'learner'))->get(0);
    }

    /**
     * A list for each learner, in order.
     *
     * @param iterable<int|string> $learners
     */
    public function recommendMany(iterable $learners, ?Request $request = null): Lists
    {
        [$arena, $ids] = [new Arena($this->api), self::gather($learners)];
        return $this->lists('lmsrec_engine_recommend_many', $request, $arena->texts($ids, 'learners'), count($ids));
    }

    /**
     * Like `recommendMany`, for learners who may be guests, or bring their own history, group or filters.
     *
     * @param iterable<Learner> $learners
     */
    public function recommendEach(iterable $learners, ?Request $request = null): Lists
    {
        [$encoder, $learners] = [new Encoder($this->api), self::gather($learners)];
        [$structs, $stride] = [$encoder->learners($learners), $encoder->arena->stride('lmsrec_learner')];
        return $this->lists('lmsrec_engine_recommend_each', $request, $structs, count($learners), $stride);
    }

    /** A list for every learner in the cache, in the order of their ids. */
    public function recommendAll(?Request $request = null): Lists
    {
        return $this->lists('lmsrec_engine_recommend_all', $request);
    }

    /**
     * @template T
     * @param iterable<T> $values
     * @return array<T>
     */
    private static function gather(iterable $values): array
    {
        return is_array($values) ? $values : iterator_to_array($values, false);
    }

    /** Calls a function that takes the engine, these arguments and the place for an error. */
    private function call(string $function, mixed ...$arguments): void
    {
        $this->run($function, $arguments, $this->api->check(...));
    }

    /** @return array<mixed> */
    private function json(string $function, string ...$arguments): array
    {
        return $this->run($function, $arguments, $this->api->json(...));
    }

    private function lists(string $function, ?Request $request, mixed ...$learners): Lists
    {
        $encoder = new Encoder($this->api);
        $collect = fn (callable $call): Lists => new Lists($this->api, $call);
        return $this->run($function, [...$learners, $encoder->request($request)], $collect);
    }

    /**
     * @template T
     * @param list<mixed> $arguments
     * @param callable(callable(CData...): int): T $collect Makes the call with places for its outputs.
     * @return T
     */
    private function run(string $function, array $arguments, callable $collect): mixed
    {
        return $this->handle->with(function (CData $engine) use ($function, $arguments, $collect): mixed {
            $call = fn (CData ...$out): int => $this->api->ffi->$function($engine, ...$arguments, ...$out);
            return $this->reporter->during($this->progress, $this->log, static fn (): mixed => $collect($call));
        });
    }
}
