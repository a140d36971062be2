<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** The cache holds too little to train on. */
final class NotEnoughDataException extends LmsrecException
{
    protected const STATUS = Status::NotEnoughData;
}
