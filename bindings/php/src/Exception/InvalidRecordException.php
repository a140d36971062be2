<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** A record, or a row of a file, is wrong. Nothing of its batch or import was stored. */
final class InvalidRecordException extends LmsrecException
{
    protected const STATUS = Status::InvalidRecord;
}
