<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** The call was cancelled, and changed nothing. */
final class CancelledException extends LmsrecException
{
    protected const STATUS = Status::Cancelled;
}
