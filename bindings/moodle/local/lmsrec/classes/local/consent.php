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
 * Who takes part: every real user who has not opted out.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class consent {
    /** @var string The user preference that is set by opting out. */
    public const PREFERENCE = 'local_lmsrec_optout';

    /**
     * Whether a user has opted out.
     *
     * @param int $userid
     * @return bool
     */
    public static function is_refused(int $userid): bool {
        return (bool) get_user_preferences(self::PREFERENCE, false, $userid);
    }

    /**
     * Opts a user in, or opts them out and erases what is held on them.
     *
     * @param int $userid
     * @param bool $given
     */
    public static function set(int $userid, bool $given): void {
        set_user_preference(self::PREFERENCE, $given ? null : 1, $userid);
        if ($given) {
            outbox::append([new signal(signal::ACCESS, $userid, 0, time())]);
        } else {
            erasure::request($userid, 0);
        }
    }

    /**
     * Those of some users who take part.
     *
     * @param int[] $userids
     * @return array Has a key for each.
     */
    public static function given(array $userids): array {
        global $CFG, $DB;
        [$in, $params] = $DB->get_in_or_equal(array_unique($userids), onemptyitems: 0);
        $sql = "SELECT u.id
                  FROM {user} u
             LEFT JOIN {user_preferences} p ON p.userid = u.id AND p.name = ?
                 WHERE p.id IS NULL AND u.deleted = 0 AND u.id <> ? AND u.id $in";
        return array_flip($DB->get_fieldset_sql($sql, [self::PREFERENCE, $CFG->siteguest, ...$params]));
    }
}
