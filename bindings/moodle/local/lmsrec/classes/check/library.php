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
use local_lmsrec\local\node;

/**
 * Whether the library loads, and can use its cache.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class library extends check {
    #[\Override]
    protected function judge(array $sync): result {
        if (!$sync) {
            return $this->say(result::WARNING, 'waiting');
        }
        if (isset($sync['error'])) {
            return $this->say(result::ERROR, 'failed', ['node' => $sync['node'], 'error' => $sync['error']]);
        }
        // Whether a web request may load it can only be seen in one.
        if (get_config('local_lmsrec', 'live') && !CLI_SCRIPT) {
            try {
                node::library('livelibrary');
            } catch (\Throwable $fault) {
                return $this->say(result::WARNING, 'notlive', ['error' => $fault->getMessage()]);
            }
        }
        return $this->say(result::OK, 'ok', ['node' => $sync['node'], 'version' => $sync['build']['version']]);
    }
}
