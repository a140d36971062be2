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
 * Fills a new site with a synthetic campus: php fill.php [LEARNERS]
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

// phpcs:disable moodle.Files.MoodleInternal -- site.php loads config.php.
require(__DIR__ . '/campus.php');
require(__DIR__ . '/clock.php');
require(__DIR__ . '/site.php');
foreach (['page/lib', 'forum/lib', 'forum/externallib', 'quiz/locallib', 'assign/locallib'] as $library) {
    require_once("$CFG->dirroot/mod/$library.php");
}
raise_memory_limit(MEMORY_HUGE);

// Tours cover the page, MathJax is fetched from elsewhere, and nobody needs mail.
$DB->set_field('tool_usertours_tours', 'enabled', 0);
filter_set_global_state('mathjaxloader', TEXTFILTER_DISABLED);

$DB->set_field('message_processors', 'enabled', 0, ['name' => 'email']);
set_config('submissionreceipts', 0, 'assign');

mt_srand(1);
(new campus(time() - 200 * DAYSECS))->study((int) ($argv[1] ?? 300));
purge_all_caches();
