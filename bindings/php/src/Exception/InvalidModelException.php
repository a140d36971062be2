<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** A model file is damaged, or is not one. */
final class InvalidModelException extends LmsrecException
{
    protected const STATUS = Status::InvalidModel;
}
