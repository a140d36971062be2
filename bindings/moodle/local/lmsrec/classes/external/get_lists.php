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

namespace local_lmsrec\external;

use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use local_lmsrec\api;
use local_lmsrec\entry;

/**
 * The web service function that gets a learner's lists.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class get_lists extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'A course, or 0 for the list of courses', VALUE_DEFAULT, 0),
            'limit' => new external_value(PARAM_INT, 'The most entries in a list, up to ' . api::MOST, VALUE_DEFAULT, 5),
            'userid' => new external_value(PARAM_INT, 'The learner, or 0 for the current user', VALUE_DEFAULT, 0),
        ]);
    }

    /**
     * Gets the lists.
     *
     * @param int $courseid
     * @param int $limit
     * @param int $userid
     * @return array
     */
    public static function execute(int $courseid = 0, int $limit = 5, int $userid = 0): array {
        global $USER;
        ['courseid' => $courseid, 'limit' => $limit, 'userid' => $userid]
            = self::validate_parameters(self::execute_parameters(), [
                'courseid' => $courseid,
                'limit' => $limit,
                'userid' => $userid,
            ]);
        $userid = $userid ?: (int) $USER->id;
        $context = api::context($courseid);
        self::validate_context($context);
        if ($userid != $USER->id) {
            require_capability('local/lmsrec:viewothers', \context_system::instance());
            \core_user::require_active_user(\core_user::get_user($userid, '*', MUST_EXIST));
        }
        require_capability('local/lmsrec:view', $context, $userid);

        $lists = [];
        foreach (api::lists($userid, $courseid, $limit) as $kind => $entries) {
            $lists[] = [
                'kind' => $kind,
                'title' => get_string("list:$kind", 'local_lmsrec'),
                'entries' => array_map(fn(entry $entry): array => [
                    'type' => $entry->type,
                    'id' => $entry->id,
                    'courseid' => $entry->courseid,
                    'name' => s($entry->name),
                    'detail' => s($entry->detail),
                    'reason' => s($entry->reason),
                    'url' => $entry->url->out(false),
                    'imageurl' => $entry->imageurl,
                ], $entries),
            ];
        }
        return ['lists' => $lists];
    }

    /**
     * Describes the result.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure([
            'lists' => new external_multiple_structure(new external_single_structure([
                'kind' => new external_value(PARAM_ALPHA, 'courses, next or review'),
                'title' => new external_value(PARAM_TEXT, 'The heading of the list'),
                'entries' => new external_multiple_structure(new external_single_structure([
                    'type' => new external_value(PARAM_ALPHA, 'course, activity or competency'),
                    'id' => new external_value(PARAM_INT, 'The id of the course, course module or course competency'),
                    'courseid' => new external_value(PARAM_INT, 'The course that it is, or is in'),
                    'name' => new external_value(PARAM_RAW, 'Its name, escaped for HTML'),
                    'detail' => new external_value(PARAM_RAW, 'Its category, type or activity, escaped for HTML'),
                    'reason' => new external_value(PARAM_RAW, 'Why it is recommended, escaped for HTML'),
                    'url' => new external_value(PARAM_URL, 'Where it leads'),
                    'imageurl' => new external_value(PARAM_URL, 'Its image or icon, or null'),
                ]), 'Best first'),
            ])),
        ]);
    }
}
