<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** The cache is damaged, or SQLite failed. */
final class CacheException extends LmsrecException
{
    protected const STATUS = Status::Cache;
}
