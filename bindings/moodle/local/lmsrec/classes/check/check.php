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
 * What the plugin's checks share. They judge what the working node last reported, and so run on any node.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class check extends \core\check\check {
    /**
     * All checks.
     *
     * @return check[]
     */
    public static function all(): array {
        return [new library(), new device(), new backlog(), new modelage(), new accuracy()];
    }

    #[\Override]
    public function get_name(): string {
        return get_string("check:{$this->get_id()}", 'local_lmsrec');
    }

    #[\Override]
    public function get_action_link(): ?\action_link {
        return new \action_link(new \moodle_url('/local/lmsrec/status.php'), get_string('status:title', 'local_lmsrec'));
    }

    #[\Override]
    public function get_result(): result {
        return $this->judge(state::get('sync') ?? []);
    }

    /**
     * The result.
     *
     * @param array $sync What the last sync reported. It is empty before the first.
     * @return result
     */
    abstract protected function judge(array $sync): result;

    /**
     * A result with one of this check's strings.
     *
     * @param string $status
     * @param string $name
     * @param array $values Plain text.
     * @return result
     */
    protected function say(string $status, string $name, array $values = []): result {
        return new result($status, s(get_string("check:{$this->get_id()}:$name", 'local_lmsrec', $values)));
    }
}
