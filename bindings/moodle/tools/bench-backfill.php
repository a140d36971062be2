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
 * Times a backfill on a filled site: php bench-backfill.php [ROWS]
 *
 * It repeats the site's views on earlier days until the log has that many rows. That is the worst case: in a real log
 * most rows are no views, and many views are repeats within a day.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_lmsrec\local\backfill;
use local_lmsrec\local\cache;
use local_lmsrec\local\history;
use local_lmsrec\local\state;

// phpcs:disable moodle.Files.MoodleInternal -- site.php loads config.php.
require(__DIR__ . '/site.php');

$log = 'logstore_standard_log';
$columns = implode(', ', array_diff(array_keys($DB->get_columns($log)), ['id', 'timecreated']));
$last = $DB->get_field($log, 'MAX(id)', []);
for ($days = 1; $DB->count_records($log) < ($argv[1] ?? 1000000); $days++) {
    $DB->execute("INSERT INTO {{$log}} ($columns, timecreated)
                  SELECT $columns, timecreated - ? FROM {{$log}}
                   WHERE id <= ? AND target = 'course_module' AND action = 'viewed'", [$days * DAYSECS, $last]);
}
$rows = $DB->count_records($log);
$DB->delete_records(history::TABLE);
state::set('backfill', null);
state::set('rebuild', true);

$time = function (string $name, callable $step, callable $count): void {
    $start = microtime(true);
    $peaks = [];
    do {
        $more = $step();
        $peaks[] = round(memory_get_peak_usage() / 2 ** 20);
    } while ($more);
    $seconds = microtime(true) - $start;
    printf("%s: %d rows in %.0f s, %.0f a second. ", $name, $count(), $seconds, $count() / $seconds);
    printf("PHP's peak: %d MB after a tenth, %d MB at the end. ", $peaks[intdiv(count($peaks), 10)], end($peaks));
    printf("The process's: %d MB.\n", getrusage()['ru_maxrss'] / 1024);
};
$time('Log to history', (new backfill())->step(...), fn(): int => $rows);
$time('History to cache', cache::claim()->feed(...), fn(): int => $DB->count_records(history::TABLE));
