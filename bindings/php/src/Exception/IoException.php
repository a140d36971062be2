<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** A file or folder could not be read or written. */
final class IoException extends LmsrecException
{
    protected const STATUS = Status::Io;
}
