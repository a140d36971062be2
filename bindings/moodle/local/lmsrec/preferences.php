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
 * Lets a learner opt out, or take back their dismissals.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_lmsrec\local\consent;
use local_lmsrec\local\feedback;

require(__DIR__ . '/../../config.php');

$PAGE->set_url('/local/lmsrec/preferences.php');
require_login(null, false);
// Anyone whose study is recorded may opt out, even without the capability to see lists. Nobody may do it for them.
if (isguestuser() || \core\session\manager::is_loggedinas()) {
    throw new moodle_exception('nopermissions', 'error', '', get_string('preferences:title', 'local_lmsrec'));
}

$title = get_string('preferences:title', 'local_lmsrec');
$PAGE->set_context(context_user::instance($USER->id));
$PAGE->set_pagelayout('admin');
$PAGE->set_title($title);
$PAGE->set_heading(fullname($USER));

$takespart = !consent::is_refused($USER->id);
$form = new \local_lmsrec\form\preferences(null, ['dismissed' => $DB->count_records(feedback::TABLE, ['userid' => $USER->id])]);
$form->set_data(['takepart' => $takespart]);
$back = new moodle_url('/user/preferences.php');
if ($form->is_cancelled()) {
    redirect($back);
} else if ($data = $form->get_data()) {
    if ((bool) $data->takepart !== $takespart) {
        consent::set($USER->id, !$takespart);
    }
    if (!empty($data->restore)) {
        feedback::restore();
    }
    redirect($back, get_string('changessaved'), null, \core\output\notification::NOTIFY_SUCCESS);
}

echo $OUTPUT->header();
echo $OUTPUT->heading($title);
$form->display();
echo $OUTPUT->footer();
