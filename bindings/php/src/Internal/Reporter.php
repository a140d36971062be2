<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI\CData;
use Lmsrec\Progress;
use Lmsrec\Stage;

/**
 * Passes a library's progress reports to PHP callbacks. PHP frees a C callback only when the request
 * ends, so all engines share one. Reports come on the calling thread, and so belong to the innermost call.
 *
 * @internal
 */
final class Reporter
{
    private ?CData $slot = null;
    private ?\Closure $callback = null;
    private ?\Throwable $thrown = null;

    public function __construct(private readonly Api $api)
    {
    }

    /** The `lmsrec_progress_callback`. */
    public function pointer(): CData
    {
        if ($this->slot === null) {
            $this->slot = $this->api->ffi->new('lmsrec_progress_callback[1]');
            $this->slot[0] = $this->report(...);
        }
        return $this->slot[0];
    }

    /**
     * Makes a call whose reports go to `$callback`. What that throws is thrown here, afterwards.
     *
     * @template T
     * @param callable(): T $call
     * @return T
     */
    public function during(?\Closure $callback, callable $call): mixed
    {
        $outer = $this->callback;
        $this->callback = $callback;
        try {
            $result = $call();
        } catch (\Throwable $fault) {
            $this->thrown ??= $fault;
        }
        $thrown = $this->thrown;
        $this->thrown = null;
        $this->callback = $outer;
        return $thrown === null ? $result : throw $thrown;
    }

    private function report(CData $report): int
    {
        if ($this->thrown !== null) {
            return 1;
        }
        try {
            $progress = new Progress(Stage::tryFrom($report->stage), $report->epoch, $report->done, $report->total);
            return (int) ($this->callback?->__invoke($progress) === false);
        } catch (\Throwable $thrown) {
            $this->thrown = $thrown;
            return 1;
        }
    }
}
