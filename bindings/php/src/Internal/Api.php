<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI;
use FFI\CData;
use FFI\CType;
use Lmsrec\Exception\LmsrecException;

/**
 * One bound library, and the conventions that its calls share: outputs, errors and JSON texts.
 *
 * @internal
 */
final class Api
{
    /** @var array<string, CType> */
    private array $types = [];

    public function __construct(public readonly FFI $ffi)
    {
    }

    /** PHP keeps a parsed pointer type until the request ends, so each is parsed only once. */
    public function type(string $name): CType
    {
        return $this->types[$name] ??= $this->ffi->type($name);
    }

    /** A struct of zeros that states its size. */
    public function sized(string $type): CData
    {
        $struct = $this->ffi->new($this->type($type));
        $struct->size = FFI::sizeof($struct);
        return $struct;
    }

    /**
     * Makes a call, and throws its error.
     *
     * @param callable(CData): int $call Takes the place for the error.
     */
    public function check(callable $call): void
    {
        $error = $this->ffi->new($this->type('lmsrec_error *'));
        if ($call(FFI::addr($error)) === 0) {
            return;
        }
        $status = $this->ffi->lmsrec_error_status($error);
        $message = $this->ffi->lmsrec_error_message($error);
        $this->ffi->lmsrec_error_free($error);
        throw LmsrecException::of($status, $message);
    }

    /**
     * Makes a call that gives a handle, which the caller must free.
     *
     * @param callable(CData, CData): int $call Takes the places for the handle and the error.
     */
    public function create(string $type, callable $call): CData
    {
        $handle = $this->ffi->new($this->type("$type *"));
        $place = FFI::addr($handle);
        $this->check(static fn (CData $error): int => $call($place, $error));
        return $handle;
    }

    /**
     * @param callable(CData, CData): int $call Takes the places for the text and the error.
     * @return array<mixed>
     */
    public function json(callable $call): array
    {
        $text = $this->create('lmsrec_text', $call);
        $json = $this->ffi->lmsrec_text_get($text);
        $this->ffi->lmsrec_text_free($text);
        return json_decode($json, true, flags: JSON_THROW_ON_ERROR);
    }
}
