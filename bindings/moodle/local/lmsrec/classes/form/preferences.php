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

namespace local_lmsrec\form;

defined('MOODLE_INTERNAL') || die();

require_once("$CFG->libdir/formslib.php");

/**
 * A learner's choices: whether to take part, and whether to take back their dismissals.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class preferences extends \moodleform {
    #[\Override]
    protected function definition(): void {
        $form = $this->_form;
        $form->addElement('advcheckbox', 'takepart', get_string('preferences:takepart', 'local_lmsrec'));
        $form->addElement('static', 'explanation', '', get_string('preferences:takepart_desc', 'local_lmsrec'));
        if ($count = $this->_customdata['dismissed']) {
            $form->addElement('advcheckbox', 'restore', get_string('preferences:restore', 'local_lmsrec', $count));
            $form->hideIf('restore', 'takepart');
        }
        $this->add_action_buttons();
    }
}
