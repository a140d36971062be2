<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** A fault in lmsrec itself. The engine can still be used. */
final class InternalException extends LmsrecException
{
    protected const STATUS = Status::Internal;
}
