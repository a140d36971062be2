<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** There is no such model. */
final class NoModelException extends LmsrecException
{
    protected const STATUS = Status::NoModel;
}
