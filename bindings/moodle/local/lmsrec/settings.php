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
 * The settings page, and the status page's place in the administration.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$ADMIN->add('reports', new admin_externalpage(
    'local_lmsrec_status',
    new lang_string('status:title', 'local_lmsrec'),
    new moodle_url('/local/lmsrec/status.php'),
    'local/lmsrec:viewstatus',
));

if ($hassiteconfig) {
    $settings = new admin_settingpage('local_lmsrec', new lang_string('pluginname', 'local_lmsrec'));
    $ADMIN->add('localplugins', $settings);

    if ($ADMIN->fulltree) {
        $describe = fn(string $name): array => [
            "local_lmsrec/$name",
            new lang_string("setting:$name", 'local_lmsrec'),
            new lang_string("setting:{$name}_desc", 'local_lmsrec'),
        ];
        $choices = fn(string $prefix, array $values): array
            => array_combine(
                $values,
                array_map(fn(string $value): string => get_string("$prefix:$value", 'local_lmsrec'), $values),
            );
        $add = fn(string $class, string $name, mixed ...$more): bool => $settings->add(new $class(...$describe($name), ...$more));

        $add(admin_setting_heading::class, 'lists');
        $add(admin_setting_configselect::class, 'concepts', 'activity', $choices('type', ['activity', 'competency']));
        $add(admin_setting_pickroles::class, 'staffroles', ['manager', 'coursecreator', 'editingteacher', 'teacher']);

        // Like paths to programs, these can be locked with $CFG->preventexecpath.
        $add(admin_setting_heading::class, 'machine');
        $add(admin_setting_configtext::class, 'node', '', '/^[\w.-]*$/');
        $add(admin_setting_configfile::class, 'library', '');
        $add(admin_setting_configdirectory::class, 'home', '');
        $add(admin_setting_configselect::class, 'device', 'auto', $choices('device', ['auto', 'cpu', 'cuda']));
        $add(admin_setting_configtext::class, 'threads', 2, '/^\d{1,3}$/', 4);
        $add(admin_setting_configduration::class, 'budget', 10 * MINSECS, MINSECS);

        $add(admin_setting_heading::class, 'livemode');
        $add(admin_setting_configcheckbox::class, 'live', 0);
        $add(admin_setting_configfile::class, 'livelibrary', '');
        $settings->hide_if('local_lmsrec/livelibrary', 'local_lmsrec/live');
    }
}
