<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** The base of all that this package throws. A status from a newer library has this very class. */
class LmsrecException extends \RuntimeException
{
    /** @var ?Status */
    protected const STATUS = null;

    /** Null if the library did not load, or is newer and gave a number that only `getCode()` has. */
    public readonly ?Status $status;

    final public function __construct(string $message, int $code = 0, ?\Throwable $previous = null)
    {
        $this->status = static::STATUS;
        parent::__construct($message, $this->status?->value ?? $code, $previous);
    }

    /** @internal */
    public static function of(int $status, string $message): self
    {
        $name = Status::tryFrom($status)?->name;
        $class = $name === null ? self::class : __NAMESPACE__ . "\\{$name}Exception";
        return new $class($message, $status);
    }
}
