<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** This process was forked while a call was running, so it cannot use the library. */
final class ForkedException extends LmsrecException
{
    protected const STATUS = Status::Forked;
}
