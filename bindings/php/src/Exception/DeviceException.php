<?php

declare(strict_types=1);

namespace Lmsrec\Exception;

use Lmsrec\Status;

/** CUDA was asked for and cannot run, or the device failed. */
final class DeviceException extends LmsrecException
{
    protected const STATUS = Status::Device;
}
