<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

/** An engine or its lists were used after `close()`, or an engine in a forked process. */
final class ClosedException extends InvalidArgumentException
{
}
