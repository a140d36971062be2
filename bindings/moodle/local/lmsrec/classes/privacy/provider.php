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

namespace local_lmsrec\privacy;

use core_privacy\local\metadata\collection;
use core_privacy\local\metadata\provider as metadata_provider;
use core_privacy\local\request\approved_contextlist;
use core_privacy\local\request\approved_userlist;
use core_privacy\local\request\contextlist;
use core_privacy\local\request\core_userlist_provider;
use core_privacy\local\request\plugin\provider as plugin_provider;
use core_privacy\local\request\transform;
use core_privacy\local\request\user_preference_provider;
use core_privacy\local\request\userlist;
use core_privacy\local\request\writer;
use local_lmsrec\local\cache;
use local_lmsrec\local\consent;
use local_lmsrec\local\erasure;
use local_lmsrec\local\node;

/**
 * Describes, exports and erases personal data.
 *
 * Data about a course is in that course's context. The user's own context stands for the rest, and for the
 * learner's place in the cache, so erasing it erases them wholly.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class provider implements core_userlist_provider, metadata_provider, plugin_provider, user_preference_provider {
    /** @var string[][] The fields of each table besides the user and the course. */
    private const FIELDS = [
        'outbox' => ['kind', 'itemid', 'objectid', 'state', 'timecreated'],
        'history' => ['kind', 'itemid', 'state', 'score', 'seconds', 'timeoccurred', 'retracted'],
        'list' => ['items', 'timemodified'],
        'dismissal' => ['itemtype', 'itemid', 'timecreated'],
        'erasure' => ['timecreated'],
    ];

    #[\Override]
    public static function get_metadata(collection $collection): collection {
        $describe = fn(array $fields): array
            => array_combine($fields, array_map(fn(string $field): string => "privacy:field:$field", $fields));
        foreach (self::FIELDS as $name => $fields) {
            $collection->add_database_table("local_lmsrec_$name", $describe(['userid', 'courseid', ...$fields]), "privacy:$name");
        }
        $collection->add_external_location_link(
            'cache',
            $describe(['userid', 'courseid', ...self::FIELDS['history']]),
            'privacy:cache',
        );
        $collection->add_user_preference(consent::PREFERENCE, 'privacy:optout');
        return $collection;
    }

    #[\Override]
    public static function get_contexts_for_userid(int $userid): contextlist {
        $contexts = new contextlist();
        foreach (erasure::PERSONAL as $table) {
            $sql = 'SELECT DISTINCT ctx.id FROM {' . $table . '} t
                      JOIN {context} ctx ON ctx.instanceid = t.courseid AND ctx.contextlevel = :level
                     WHERE t.userid = :userid';
            $contexts->add_from_sql($sql, ['level' => CONTEXT_COURSE, 'userid' => $userid]);
        }
        return self::is_known($userid) ? $contexts->add_user_context($userid) : $contexts;
    }

    #[\Override]
    public static function get_users_in_context(userlist $userlist): void {
        $context = $userlist->get_context();
        if ($context instanceof \context_course) {
            foreach (erasure::PERSONAL as $table) {
                $sql = 'SELECT DISTINCT userid FROM {' . $table . '} WHERE courseid = :courseid AND userid > 0';
                $userlist->add_from_sql('userid', $sql, ['courseid' => $context->instanceid]);
            }
        } else if ($context instanceof \context_user && self::is_known($context->instanceid)) {
            $userlist->add_user($context->instanceid);
        }
    }

    #[\Override]
    public static function export_user_data(approved_contextlist $contextlist): void {
        $userid = (int) $contextlist->get_user()->id;
        foreach ($contextlist as $context) {
            $courseid = self::place($context, $userid);
            if ($courseid === null) {
                continue;
            }
            $parts = self::rows($userid, $courseid) + ($courseid ? [] : ['cache' => self::cached($userid)]);
            foreach (array_filter($parts) as $name => $data) {
                $path = [get_string('pluginname', 'local_lmsrec'), get_string("privacy:path:$name", 'local_lmsrec')];
                writer::with_context($context)->export_data($path, (object) [$name => $data]);
            }
        }
    }

    #[\Override]
    public static function export_user_preferences(int $userid): void {
        if (consent::is_refused($userid)) {
            $description = get_string('privacy:optout', 'local_lmsrec');
            writer::export_user_preference('local_lmsrec', consent::PREFERENCE, transform::yesno(true), $description);
        }
    }

    #[\Override]
    public static function delete_data_for_all_users_in_context(\context $context): void {
        if ($context instanceof \context_course) {
            erasure::request(0, $context->instanceid);
        } else if ($context instanceof \context_user) {
            erasure::request($context->instanceid, 0);
        }
    }

    #[\Override]
    public static function delete_data_for_user(approved_contextlist $contextlist): void {
        foreach ($contextlist as $context) {
            self::erase($context, $contextlist->get_user()->id);
        }
    }

    #[\Override]
    public static function delete_data_for_users(approved_userlist $userlist): void {
        foreach ($userlist->get_userids() as $userid) {
            self::erase($userlist->get_context(), $userid);
        }
    }

    /**
     * Erases one user's data in a context.
     *
     * @param \context $context
     * @param int $userid
     */
    private static function erase(\context $context, int $userid): void {
        $courseid = self::place($context, $userid);
        if ($courseid !== null) {
            erasure::request($userid, $courseid);
        }
    }

    /**
     * The course of a context, 0 for the user's own context, and null for any other.
     *
     * @param \context $context
     * @param int $userid
     * @return int|null
     */
    private static function place(\context $context, int $userid): ?int {
        return match (true) {
            $context instanceof \context_course => (int) $context->instanceid,
            $context instanceof \context_user && $context->instanceid == $userid => 0,
            default => null,
        };
    }

    /**
     * Whether anything is held on a user. The cache may know one as a teacher alone.
     *
     * @param int $userid
     * @return bool
     */
    private static function is_known(int $userid): bool {
        global $DB;
        foreach (erasure::PERSONAL as $table) {
            if ($DB->record_exists($table, ['userid' => $userid])) {
                return true;
            }
        }
        return (bool) \local_lmsrec\local\staff::teaching('ra.userid = :userid', ['userid' => $userid]);
    }

    /**
     * A user's rows in each table.
     *
     * @param int $userid
     * @param int $courseid A course, or 0 for the rows that belong to no course that exists.
     * @return array[]
     */
    private static function rows(int $userid, int $courseid): array {
        global $DB;
        $select = 'userid = :userid AND ' . ($courseid ? 'courseid = :courseid' : 'courseid NOT IN (SELECT id FROM {course})');
        $tables = [];
        foreach (self::FIELDS as $name => $fields) {
            $columns = implode(', ', ['id', 'courseid', ...$fields]);
            $rows = $DB->get_records_select(
                "local_lmsrec_$name",
                $select,
                ['userid' => $userid, 'courseid' => $courseid],
                'id',
                $columns,
            );
            foreach ($rows as $row) {
                unset($row->id);
                foreach (preg_grep('/^time/', $fields) as $field) {
                    $row->$field = $row->$field ? transform::datetime($row->$field) : null;
                }
                if (isset($row->items)) {
                    $row->items = json_decode($row->items);
                }
                $tables[$name][] = $row;
            }
        }
        return $tables;
    }

    /**
     * What the cache holds on a user, if it is on this node. It is a copy of their history in any case.
     *
     * @param int $userid
     * @return array
     */
    private static function cached(int $userid): array {
        try {
            $cache = CLI_SCRIPT && node::is_working() ? cache::current() : null;
            $held = $cache?->engine->exportLearner(learner: (string) $userid);
            return empty($held['known']) ? [] : $held;
        } catch (\Lmsrec\Exception\LmsrecException $fault) {
            mtrace("local_lmsrec exports the history without its copy in the cache: {$fault->getMessage()}");
            return [];
        }
    }
}
