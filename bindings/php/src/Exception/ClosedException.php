<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

/** An engine or its lists were used after `close()`. */
final class ClosedException extends InvalidArgumentException
{
}
