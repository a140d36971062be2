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

namespace local_lmsrec\task;

use local_lmsrec\local\backfill;
use local_lmsrec\local\cache;
use local_lmsrec\local\catalogue;
use local_lmsrec\local\collector;
use local_lmsrec\local\erasure;
use local_lmsrec\local\list_store;
use local_lmsrec\local\node;
use local_lmsrec\local\refresher;
use local_lmsrec\local\scorer;
use local_lmsrec\local\staff;
use local_lmsrec\local\state;

/**
 * Brings the history, the cache and the lists up to date, on the working node.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class sync extends \core\task\scheduled_task {
    /** @var int After this many seconds a stage gives way to the next, and goes on in the next run. */
    private const SECONDS = 30;

    #[\Override]
    public function get_name(): string {
        return get_string('task:sync', 'local_lmsrec');
    }

    #[\Override]
    public function execute(): void {
        // A node that has been relieved must not keep personal data that erasures no longer reach.
        node::delete_caches(node::home());
        if (!node::is_working()) {
            mtrace('Another node does the work.');
            return;
        }
        raise_memory_limit(MEMORY_EXTRA);
        self::repeat((new collector())->step(...));
        self::repeat((new backfill())->step(...));
        staff::sync();

        $report = ['time' => time(), 'node' => gethostname()];
        try {
            $report += self::use_library();
        } catch (\Lmsrec\Exception\LmsrecException $fault) {
            // A failed task is put off for up to a day, and the outbox would grow meanwhile.
            mtrace("The library failed: {$fault->getMessage()}");
            $report['error'] = $fault->getMessage();
            if ($fault instanceof \Lmsrec\Exception\CacheException) {
                state::set('rebuild', true);
            }
        }
        state::set('sync', $report);
    }

    /**
     * Feeds the cache, and makes lists from it.
     *
     * @return array What the status page shows.
     */
    private static function use_library(): array {
        $cache = cache::claim();
        try {
            self::repeat(fn(): bool => erasure::step($cache->engine));
            $described = self::repeat((new catalogue($cache->engine))->step(...));
            $fed = self::repeat($cache->feed(...));
            $status = $cache->engine->status();
            if (state::set('models', array_column($status['models'], 'version'))) {
                list_store::mark_all();
            }
            // While a new cache is being filled, the lists from the last one are better.
            if ($fed) {
                self::repeat((new refresher(new scorer($cache->engine)))->step(...));
            }
            if ($described && $fed && backfill::place()['finished']) {
                state::set('ready', true);
            }
        } finally {
            $cache->engine->close();
        }
        $wanted = array_flip(['counts', 'models', 'training_due', 'feedback']);
        return ['build' => node::library()->buildInfo()] + array_intersect_key($status, $wanted);
    }

    /**
     * Takes the steps of a stage while there is time.
     *
     * @param callable $step Returns whether there may be more.
     * @return bool Whether the stage is finished.
     */
    private static function repeat(callable $step): bool {
        $deadline = time() + self::SECONDS;
        do {
            $more = $step();
        } while ($more && time() < $deadline);
        return !$more;
    }
}
