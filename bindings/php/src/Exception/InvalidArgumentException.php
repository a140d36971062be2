<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** An argument or option is wrong, or past a stated limit. */
class InvalidArgumentException extends LmsrecException
{
    protected const STATUS = Status::InvalidArgument;
}
