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
 * The callbacks that Moodle looks for by name.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

/**
 * The entries of the system status report.
 *
 * @return \core\check\check[]
 */
function local_lmsrec_status_checks(): array {
    return \local_lmsrec\check\check::all();
}

/**
 * Adds the teacher's view to a course's menu.
 *
 * @param navigation_node $node
 * @param stdClass $course
 * @param context $context
 */
function local_lmsrec_extend_navigation_course(navigation_node $node, stdClass $course, context $context): void {
    if (has_capability('local/lmsrec:viewclass', $context)) {
        $url = new moodle_url('/local/lmsrec/class.php', ['id' => $course->id]);
        $node->add(get_string('class:title', 'local_lmsrec'), $url, navigation_node::TYPE_SETTING, null, 'local_lmsrec');
    }
}

/**
 * Adds the learner's choices to their own preferences.
 *
 * @param navigation_node $node
 * @param stdClass $user
 */
function local_lmsrec_extend_navigation_user_settings(navigation_node $node, stdClass $user): void {
    global $USER;
    if ($user->id == $USER->id && !isguestuser() && $account = $node->get('useraccount')) {
        $url = new moodle_url('/local/lmsrec/preferences.php');
        $account->add(get_string('preferences:title', 'local_lmsrec'), $url, navigation_node::TYPE_SETTING, null, 'local_lmsrec');
    }
}
