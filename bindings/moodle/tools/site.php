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
 * Starts the Moodle in MOODLE_DIR for a script that fills or changes it. That must be a site for testing.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

define('CLI_SCRIPT', true);
require((getenv('MOODLE_DIR') ?: exit("Set MOODLE_DIR to a Moodle that is only for testing.\n")) . '/config.php');
require_once("$CFG->libdir/clilib.php");
require_once("$CFG->libdir/testing/generator/lib.php");
require_once("$CFG->dirroot/course/lib.php");

if (!$CFG->debugdeveloper) {
    cli_error('This changes the site, so it runs only where debugging is set to DEVELOPER.');
}
\core\session\manager::set_user(get_admin());
