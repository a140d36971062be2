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
 * What uninstalling does besides dropping the tables, settings and files.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

/**
 * Deletes this node's cache and model copies, and the learners' preferences.
 *
 * @return bool
 */
function xmldb_local_lmsrec_uninstall(): bool {
    global $CFG, $DB;
    \local_lmsrec\local\node::delete_caches();
    remove_dir("$CFG->dataroot/lmsrec");
    \local_lmsrec\local\files::delete_copies();
    $DB->delete_records('user_preferences', ['name' => \local_lmsrec\local\consent::PREFERENCE]);
    return true;
}
