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

use local_lmsrec\entry;

/**
 * Records what the current user does with recommendations. Nothing is recorded of one who is logged in as them.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class feedback {
    /** @var string The dismissals. They apply at once, and so have a table besides the history. */
    public const TABLE = 'local_lmsrec_dismissal';

    /**
     * Whether the current user's feedback counts.
     *
     * @return bool
     */
    public static function is_possible(): bool {
        global $USER;
        return isloggedin() && !isguestuser() && !\core\session\manager::is_loggedinas() && !consent::is_refused($USER->id);
    }

    /**
     * Notes that entries were shown, each once in a session.
     *
     * @param entry[] $entries
     */
    public static function shown(array $entries): void {
        $cache = \core_cache\cache::make('local_lmsrec', 'shown');
        $seen = $cache->get('entries') ?: [];
        $keyed = array_combine(array_map(fn(entry $entry): string => $entry->type . $entry->id, $entries), $entries);
        if ($new = array_diff_key($keyed, $seen)) {
            self::note(fact::SHOWN, $new);
            $cache->set('entries', $seen + array_fill_keys(array_keys($new), true));
        }
    }

    /**
     * Records a response to one entry.
     *
     * @param string $response "shown", "opened", "dismissed" or "restored".
     * @param entry $entry
     */
    public static function respond(string $response, entry $entry): void {
        match ($response) {
            fact::SHOWN, fact::OPENED => self::note($response, [$entry]),
            fact::DISMISSED => self::dismiss($entry),
            'restored' => self::restore($entry),
            default => throw new \invalid_parameter_exception('The response must be shown, opened, dismissed or restored'),
        };
    }

    /**
     * Keeps an entry out of the user's lists.
     *
     * @param entry $entry
     */
    private static function dismiss(entry $entry): void {
        global $DB, $USER;
        $row = ['userid' => $USER->id, 'itemtype' => $entry->type, 'itemid' => $entry->id];
        if (self::is_possible() && !$DB->record_exists(self::TABLE, $row)) {
            $DB->insert_record(self::TABLE, $row + ['courseid' => $entry->courseid, 'timecreated' => time()]);
            self::note(fact::DISMISSED, [$entry]);
        }
    }

    /**
     * Takes back a dismissal.
     *
     * @param entry|null $entry Null for all of them.
     */
    public static function restore(?entry $entry = null): void {
        global $DB, $USER;
        if (!self::is_possible()) {
            return;
        }
        $conditions = ['userid' => $USER->id] + ($entry ? ['itemtype' => $entry->type, 'itemid' => $entry->id] : []);
        $rows = $DB->get_records(self::TABLE, $conditions);
        $DB->delete_records_list(self::TABLE, 'id', array_keys($rows));
        outbox::append(
            array_map(fn(\stdClass $row): signal => new signal(fact::DISMISSED, $row->userid, $row->courseid, time()), $rows),
        );
    }

    /**
     * The ids of the items of one type that a user has dismissed.
     *
     * @param int $userid
     * @param string $type
     * @return int[]
     */
    public static function dismissed(int $userid, string $type): array {
        global $DB;
        return $DB->get_fieldset(self::TABLE, 'itemid', ['userid' => $userid, 'itemtype' => $type]);
    }

    /**
     * Adds signals to the outbox.
     *
     * @param string $kind
     * @param entry[] $entries
     */
    private static function note(string $kind, array $entries): void {
        global $USER;
        if (self::is_possible()) {
            $signal = fn(entry $entry): signal => new signal(
                $kind,
                $USER->id,
                $entry->courseid,
                time(),
                $entry->id,
                0,
                $entry->type,
            );
            outbox::append(array_map($signal, $entries));
        }
    }
}
