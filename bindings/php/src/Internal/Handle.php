<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI\CData;
use Lmsrec\Exception\ClosedException;

/**
 * Owns a C handle: frees it once, and never while a call is using it.
 *
 * @internal
 */
final class Handle
{
    private const FATAL = E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_PARSE;

    /** @var ?\WeakMap<self, true> */
    private static ?\WeakMap $all = null;

    private bool $closed = false;
    private int $calls = 0;

    /** @param \Closure(CData): void $free */
    public function __construct(
        private ?CData $pointer,
        private readonly \Closure $free,
        private readonly string $name,
    ) {
        if (self::$all === null) {
            self::$all = new \WeakMap();
            // Registered from a shutdown function, it runs after the host's own, which may use lmsrec.
            register_shutdown_function('register_shutdown_function', self::closeAfterFatalError(...));
        }
        self::$all[$this] = true;
    }

    public function __destruct()
    {
        $this->close();
    }

    /**
     * @template T
     * @param callable(CData): T $call
     * @return T
     */
    public function with(callable $call): mixed
    {
        if ($this->closed) {
            throw new ClosedException("`close` was called on $this->name");
        }
        $this->calls++;
        try {
            return $call($this->pointer);
        } finally {
            $this->calls--;
            if ($this->closed) {
                $this->close();
            }
        }
    }

    public function isInUse(): bool
    {
        return $this->calls > 0 && !$this->closed;
    }

    public function close(): void
    {
        $this->closed = true;
        if ($this->calls === 0 && $this->pointer !== null) {
            ($this->free)($this->pointer);
            $this->pointer = null;
        }
    }

    /** PHP runs no destructor after a fatal error, such as a time limit, but a web worker lives on. */
    private static function closeAfterFatalError(): void
    {
        if ((error_get_last()['type'] ?? 0) & self::FATAL) {
            foreach (self::$all as $handle => $_) {
                $handle->close();
            }
        }
    }
}
