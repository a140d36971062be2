<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI\CData;
use Lmsrec\LogLevel;
use Lmsrec\Progress;
use Lmsrec\Stage;

/**
 * Passes a library's progress reports and log lines to PHP callbacks. PHP frees a C callback only when the
 * request ends, so all engines share one of each. They run on the calling thread, for the innermost call.
 *
 * @internal
 */
final class Reporter
{
    /** @var array<string, CData> */
    private array $slots = [];
    private ?\Closure $progress = null;
    private ?\Closure $log = null;
    private ?\Throwable $thrown = null;

    public function __construct(private readonly Api $api)
    {
    }

    public function progressPointer(): CData
    {
        return $this->pointer('lmsrec_progress_callback', $this->report(...));
    }

    public function logPointer(): CData
    {
        return $this->pointer('lmsrec_log_callback', $this->write(...));
    }

    /**
     * Makes a call whose reports go to these callbacks. What they throw is thrown here, afterwards.
     *
     * @template T
     * @param callable(): T $call
     * @return T
     */
    public function during(?\Closure $progress, ?\Closure $log, callable $call): mixed
    {
        $outer = [$this->progress, $this->log];
        [$this->progress, $this->log] = [$progress, $log];
        try {
            $result = $call();
        } catch (\Throwable $fault) {
            $this->thrown ??= $fault;
        }
        $thrown = $this->thrown;
        $this->thrown = null;
        [$this->progress, $this->log] = $outer;
        return $thrown === null ? $result : throw $thrown;
    }

    private function pointer(string $type, \Closure $target): CData
    {
        if (!isset($this->slots[$type])) {
            $this->slots[$type] = $this->api->ffi->new("{$type}[1]");
            $this->slots[$type][0] = $target;
        }
        return $this->slots[$type][0];
    }

    private function report(CData $report): int
    {
        $progress = new Progress(Stage::tryFrom($report->stage), $report->epoch, $report->done, $report->total);
        return (int) !$this->goesOn($this->progress, $progress);
    }

    private function write(int $level, string $message): void
    {
        $this->goesOn($this->log, LogLevel::tryFrom($level), $message);
    }

    /** An exception that reached C would be a fatal error, so it is kept until the call has returned. */
    private function goesOn(?\Closure $callback, mixed ...$arguments): bool
    {
        try {
            return $this->thrown === null && $callback?->__invoke(...$arguments) !== false;
        } catch (\Throwable $thrown) {
            $this->thrown = $thrown;
            return false;
        }
    }
}
