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

namespace block_lmsrec;

/**
 * Puts the block on every dashboard or in every course, as one instance in the system context for each.
 *
 * @package    block_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class placement {
    /** @var array For each setting, the page type, the region and the weight. */
    public const PLACES = [
        'everydashboard' => ['my-index', 'content', -1],
        'everycourse' => ['course-view-*', BLOCK_POS_LEFT, -1],
    ];

    /**
     * Adds or deletes the instances, as the settings say.
     */
    public static function apply(): void {
        global $DB;
        $context = \context_system::instance();
        foreach (self::PLACES as $setting => [$pagetype, $region, $weight]) {
            $instances = $DB->get_records('block_instances', [
                'blockname' => 'lmsrec',
                'parentcontextid' => $context->id,
                'showinsubcontexts' => 1,
                'pagetypepattern' => $pagetype,
            ]);
            if (!get_config('block_lmsrec', $setting)) {
                array_map('blocks_delete_instance', $instances);
            } else if (!$instances) {
                $page = new \moodle_page();
                $page->set_context($context);
                $page->blocks->add_region($region, false);
                $page->blocks->add_block('lmsrec', $region, $weight, true, $pagetype);
            }
        }
    }
}
