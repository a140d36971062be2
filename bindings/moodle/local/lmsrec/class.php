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
 * The teacher's view of what the class is being pointed to.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_lmsrec\local\class_summary;

require(__DIR__ . '/../../config.php');

$course = get_course(required_param('id', PARAM_INT));
$PAGE->set_url('/local/lmsrec/class.php', ['id' => $course->id]);
require_login($course, false);
$groupid = class_summary::require_group($course);

$title = get_string('class:title', 'local_lmsrec');
$PAGE->set_pagelayout('report');
$PAGE->set_title($title);
$PAGE->set_heading($course->fullname);

echo $OUTPUT->header();
echo $OUTPUT->heading($title);
groups_print_course_menu($course, $PAGE->url);
echo $OUTPUT->render(new \local_lmsrec\output\class_page(new class_summary($course, $groupid)));
echo $OUTPUT->footer();
