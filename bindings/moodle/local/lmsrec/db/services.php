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

/**
 * The web service functions.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$functions = [
    'local_lmsrec_get_lists' => [
        'classname' => \local_lmsrec\external\get_lists::class,
        'description' => 'Gets the courses, or the activities of one course, that are recommended to a learner.',
        'type' => 'read',
        'ajax' => true,
        'capabilities' => 'local/lmsrec:view',
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
    'local_lmsrec_record_feedback' => [
        'classname' => \local_lmsrec\external\record_feedback::class,
        'description' => 'Records that a recommendation was shown to, opened by or dismissed by the current user.',
        'type' => 'write',
        'ajax' => true,
        'capabilities' => 'local/lmsrec:view',
        'services' => [MOODLE_OFFICIAL_MOBILE_SERVICE],
    ],
];
