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

namespace local_lmsrec\local;

/**
 * What the tasks remember and report. Unlike a setting, it is not cached and takes part in transactions.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class state {
    /** @var string The table. */
    private const TABLE = 'local_lmsrec_state';

    /**
     * A value, or null.
     *
     * @param string $name
     * @return mixed
     */
    public static function get(string $name): mixed {
        global $DB;
        return json_decode($DB->get_field(self::TABLE, 'value', ['name' => $name]) ?: 'null', true);
    }

    /**
     * Stores a value.
     *
     * @param string $name
     * @param mixed $value
     * @return bool Whether it differs from the last.
     */
    public static function set(string $name, mixed $value): bool {
        global $DB;
        $json = json_encode($value, JSON_THROW_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE);
        $row = $DB->get_record(self::TABLE, ['name' => $name]);
        if (!$row) {
            $DB->insert_record(self::TABLE, ['name' => $name, 'value' => $json]);
        } else if ($row->value !== $json) {
            $DB->set_field(self::TABLE, 'value', $json, ['id' => $row->id]);
        }
        return ($row->value ?? 'null') !== $json;
    }
}
