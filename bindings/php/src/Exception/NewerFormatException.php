<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** A newer version of lmsrec wrote this cache or model. */
final class NewerFormatException extends LmsrecException
{
    protected const STATUS = Status::NewerFormat;
}
