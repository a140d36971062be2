<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

/** FFI is missing or refused, or the library is missing or does not suit. The message says what to do. */
final class UnavailableException extends LmsrecException
{
}
