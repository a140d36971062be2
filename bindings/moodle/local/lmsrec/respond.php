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
 * Records what a learner does with a recommendation, and sends them on.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use core\output\notification;
use local_lmsrec\api;
use local_lmsrec\local\feedback;

require(__DIR__ . '/../../config.php');

$courseid = required_param('courseid', PARAM_INT);
$id = required_param('id', PARAM_INT);
$response = required_param('response', PARAM_ALPHA);
$returnurl = optional_param('returnurl', '', PARAM_LOCALURL);

$PAGE->set_url('/local/lmsrec/respond.php', ['courseid' => $courseid, 'id' => $id, 'response' => $response]);
require_login($courseid ?: null, false);
$PAGE->set_context(api::context($courseid));
require_capability('local/lmsrec:view', $PAGE->context);

// A link from an earlier session still leads where it says, but records nothing.
$isopening = $response === 'opened';
$isgenuine = confirm_sesskey(optional_param('sesskey', '', PARAM_RAW) ?: '-');
if (!$isopening) {
    require_sesskey();
}

$back = $returnurl ? new moodle_url($returnurl) : ($courseid ? course_get_url($courseid) : new moodle_url('/my/'));
$entry = api::find($USER->id, $courseid, $id);
if (!$entry) {
    redirect($back, get_string('unavailable', 'local_lmsrec'), null, notification::NOTIFY_WARNING);
}
if ($isgenuine) {
    feedback::respond($response, $entry);
}
if ($response === 'dismissed' && feedback::is_possible()) {
    $undo = new moodle_url($PAGE->url, ['response' => 'restored', 'returnurl' => $returnurl, 'sesskey' => sesskey()]);
    $message = get_string('dismissed', 'local_lmsrec', s($entry->name));
    $link = html_writer::link($undo, get_string('undo', 'local_lmsrec'), ['class' => 'alert-link']);
    \core\notification::success("$message $link");
}
redirect($isopening ? $entry->url : $back);
