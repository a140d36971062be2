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
use core_external\external_single_structure;
use core_external\external_value;
use local_lmsrec\api;
use local_lmsrec\local\feedback;

/**
 * The web service function that records what became of a recommendation.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class record_feedback extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'As it was given to local_lmsrec_get_lists'),
            'id' => new external_value(PARAM_INT, 'The id of the entry'),
            'response' => new external_value(PARAM_ALPHA, 'shown, opened, dismissed or restored'),
        ]);
    }

    /**
     * Records the feedback.
     *
     * @param int $courseid
     * @param int $id
     * @param string $response
     * @return array
     */
    public static function execute(int $courseid, int $id, string $response): array {
        global $USER;
        ['courseid' => $courseid, 'id' => $id, 'response' => $response]
            = self::validate_parameters(self::execute_parameters(), [
                'courseid' => $courseid,
                'id' => $id,
                'response' => $response,
            ]);
        $context = api::context($courseid);
        self::validate_context($context);
        require_capability('local/lmsrec:view', $context);

        $entry = feedback::is_possible() ? api::find($USER->id, $courseid, $id) : null;
        if ($entry) {
            feedback::respond($response, $entry);
        }
        return ['recorded' => (bool) $entry];
    }

    /**
     * Describes the result.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure([
            'recorded' => new external_value(PARAM_BOOL, 'False if the entry is not open to the user, or they have opted out'),
        ]);
    }
}
