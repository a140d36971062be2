<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** Another writer held the cache for too long, or the task is being trained already. */
final class BusyException extends LmsrecException
{
    protected const STATUS = Status::Busy;
}
