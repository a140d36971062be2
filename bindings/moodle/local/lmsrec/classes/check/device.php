<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_lmsrec\check;

use core\check\result;
use local_lmsrec\local\state;

/**
 * Whether training works, and uses the device that was meant.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class device extends check {
    #[\Override]
    protected function judge(array $sync): result {
        if ($error = state::get('trainingerror')) {
            return $this->say(result::ERROR, 'failed', ['error' => $error]);
        }
        $devices = array_column($sync['models'] ?? [], 'device');
        return match (true) {
            !$devices => $this->say(result::INFO, 'none'),
            in_array('cuda', $devices, true) => $this->say(result::OK, 'cuda'),
            $sync['build']['cuda'] && get_config('local_lmsrec', 'device') !== 'cpu' => $this->say(result::WARNING, 'unused'),
            default => $this->say(result::OK, 'cpu'),
        };
    }
}
