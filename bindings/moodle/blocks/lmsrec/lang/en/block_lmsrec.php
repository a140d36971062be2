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
 * The English strings.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

$string['concepts'] = 'Entries in each list in a course';
$string['courses'] = 'Courses to show';
$string['dismiss'] = 'Not interested in {$a}';
$string['everycourse'] = 'Show in every course';
$string['everycourse_desc'] = 'Otherwise teachers add the block to their own courses.';
$string['everydashboard'] = 'Show on every dashboard';
$string['everydashboard_desc'] = 'This includes the dashboards that users have changed, and resets none of them.';
$string['forteachers'] = 'Here each learner sees what to study next, and what is worth revisiting.';
$string['lmsrec:addinstance'] = 'Add a new recommendations block';
$string['lmsrec:myaddinstance'] = 'Add a new recommendations block to the Dashboard';
$string['noconcepts'] = 'Nothing to suggest just now. Suggestions appear here as you work through the course.';
$string['nocourses'] = 'Nothing to suggest just now. Courses that you can join will appear here.';
$string['pluginname'] = 'Recommendations';
$string['privacy:metadata'] = 'The Recommendations block only shows data that the lmsrec recommender holds.';
$string['viewclass'] = 'See what the class is pointed to';
