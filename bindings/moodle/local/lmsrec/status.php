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
 * The status page.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_lmsrec\local\state;

require(__DIR__ . '/../../config.php');
require_once("$CFG->libdir/adminlib.php");

admin_externalpage_setup('local_lmsrec_status', '', null, '', ['pagelayout' => 'report']);

$action = optional_param('action', '', PARAM_ALPHA);
if (in_array($action, ['retrain', 'rebuild'], true)) {
    require_sesskey();
    require_capability('moodle/site:config', context_system::instance());
    state::set($action, true);
    redirect($PAGE->url, get_string("status:{$action}_done", 'local_lmsrec'), null, \core\output\notification::NOTIFY_SUCCESS);
}

echo $OUTPUT->header();
echo $OUTPUT->heading(get_string('status:title', 'local_lmsrec'));
echo $OUTPUT->render(new \local_lmsrec\output\status_page());
echo $OUTPUT->footer();
