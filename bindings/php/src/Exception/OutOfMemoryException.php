<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** Training would need more memory than the machine has free, or than `Library::limitProcess` allows. */
final class OutOfMemoryException extends LmsrecException
{
    protected const STATUS = Status::OutOfMemory;
}
