<?php

declare(strict_types=1);

namespace Lmsrec;

use FFI\CData;
use Lmsrec\Exception\UnavailableException;
use Lmsrec\Internal\Loader;
use Lmsrec\Internal\Api;
use Lmsrec\Internal\Options;
use Lmsrec\Internal\Reporter;

/** The shared library, and the calls that need no engine. */
final class Library
{
    /** @var array<string, self> */
    private static array $loaded = [];

    private readonly Reporter $reporter;

    private function __construct(private readonly Api $api)
    {
        $this->reporter = new Reporter($api);
    }

    /**
     * Without a path: the preloaded library, or else LMSREC_LIBRARY, or else the system's.
     *
     * @throws UnavailableException
     */
    public static function load(?string $path = null): self
    {
        return self::$loaded[$path ?? ''] ??= new self(new Api(Loader::load($path ?: null)));
    }

    /** Such as "0.1.0". */
    public function version(): string
    {
        return $this->api->ffi->lmsrec_version();
    }

    /** @return array<string, mixed> `version`, `cuda`, `cpu`, `sqlite`, `cache_format` and `model_format` */
    public function buildInfo(): array
    {
        $ffi = $this->api->ffi;
        return $this->api->json(static fn (CData ...$out): int => $ffi->lmsrec_build_info(...$out));
    }

    /**
     * Checks the build, the machine and, if it is given, the `home`.
     *
     * @return list<array{name: string, verdict: string, found: string, advice: ?string}>
     */
    public function doctor(mixed ...$options): array
    {
        [$ffi, $json] = [$this->api->ffi, Options::json($options)];
        return $this->api->json(static fn (CData ...$out): int => $ffi->lmsrec_doctor($json, ...$out));
    }

    /** Replaces the limits that all engines of this process share. Options: `threads`, `memory_mb`, `trainings`. */
    public function limitProcess(mixed ...$options): void
    {
        [$ffi, $json] = [$this->api->ffi, Options::json($options)];
        $this->api->check(static fn (CData $error): int => $ffi->lmsrec_process_limit($json, $error));
    }

    /** Gives the GPU and its memory back to the system, until a call needs it again. */
    public function releaseGpu(): void
    {
        $ffi = $this->api->ffi;
        $this->api->check(static fn (CData $error): int => $ffi->lmsrec_gpu_release($error));
    }

    /** Like `Engine::open`, with this library. */
    public function open(mixed ...$options): Engine
    {
        return new Engine($this->api, $this->reporter, Options::json($options));
    }
}
