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
 * The settings of the block.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

if ($ADMIN->fulltree) {
    foreach (['everydashboard', 'everycourse'] as $place) {
        $setting = new admin_setting_configcheckbox(
            "block_lmsrec/$place",
            new lang_string($place, 'block_lmsrec'),
            new lang_string("{$place}_desc", 'block_lmsrec'),
            0,
        );
        $setting->set_updatedcallback('\block_lmsrec\placement::apply');
        $settings->add($setting);
    }
    $lengths = range(1, 10);
    foreach (['courses' => 4, 'concepts' => 3] as $list => $default) {
        $label = new lang_string($list, 'block_lmsrec');
        $settings->add(
            new admin_setting_configselect("block_lmsrec/$list", $label, '', $default, array_combine($lengths, $lengths)),
        );
    }
}
