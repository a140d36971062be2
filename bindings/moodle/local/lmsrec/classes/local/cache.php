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

namespace local_lmsrec\local;

use Lmsrec\Cursor;
use Lmsrec\Engine;
use local_lmsrec\local\concepts\concepts;

/**
 * The library's cache on the working node, as a copy of the history.
 *
 * Its cursor is a token and the last id that it has. The database has the token of the one cache that is
 * current, so a cache that has missed anything, an erasure above all, is thrown away and built again.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class cache {
    /** @var int The facts of one batch. */
    private const BATCH = 5000;

    /**
     * Wraps an open engine.
     *
     * @param Engine $engine
     * @param array $claim
     * @param int $cursor
     */
    private function __construct(
        /** @var Engine The library's engine. */
        public readonly Engine $engine,
        /** @var array The token, the folder, the type of concepts, and the last id that was sent. */
        private array $claim,
        /** @var int The last id that the cache has. */
        private int $cursor,
    ) {
    }

    /**
     * Opens the cache if it is the current one.
     *
     * @param string $device What computes: auto, cpu or cuda.
     * @return self|null
     */
    public static function current(string $device = 'cpu'): ?self {
        $claim = state::get('cache');
        if (!$claim || $claim['concepts'] !== concepts::chosen()->type() || !is_dir(node::home())) {
            return null;
        }
        $engine = self::engine($device);
        [$token, $cursor] = explode(':', $engine->status()['cursors']['history'] ?? ':0');
        // A cache that is ahead belongs to a database that has since been restored from a backup.
        if ($token === $claim['token'] && $cursor <= state::get('cache')['sent']) {
            return new self($engine, $claim, $cursor);
        }
        $engine->close();
        return null;
    }

    /**
     * Opens the current cache, or else begins a new one. Only the sync task may call this.
     *
     * @return self
     */
    public static function claim(): self {
        try {
            $cache = state::set('rebuild', null) ? null : self::current();
        } catch (\Lmsrec\Exception\CacheException | \Lmsrec\Exception\NewerFormatException $fault) {
            mtrace("The cache cannot be read: {$fault->getMessage()}");
        }
        if (isset($cache)) {
            return $cache;
        }
        node::library();
        node::delete_caches();
        // The folder in the settings may have changed.
        $earlier = state::get('cache')['home'] ?? null;
        if ($earlier && is_dir($earlier)) {
            remove_dir($earlier);
        }
        $engine = self::engine('cpu');
        mtrace('Building a new cache in ' . node::home());
        state::set('ready', false);
        state::set('models', null);
        catalogue::resend_all();
        $claim = ['token' => random_string(), 'home' => node::home(), 'concepts' => concepts::chosen()->type()];
        $cache = new self($engine, $claim, 0);
        $cache->send([], 0);
        return $cache;
    }

    /**
     * Sends the next facts.
     *
     * @return bool Whether there may be more.
     */
    public function feed(): bool {
        $facts = history::find('id > ?', [$this->cursor], self::BATCH);
        if ($facts) {
            $this->send(records::of($facts), array_key_last($facts));
            history::drop_retractions($this->cursor);
        }
        return count($facts) === self::BATCH;
    }

    /**
     * Commits records together with the cursor.
     *
     * @param array $records
     * @param int $cursor
     */
    private function send(array $records, int $cursor): void {
        $this->claim['sent'] = $cursor;
        state::set('cache', $this->claim);
        $this->engine->record($records, new Cursor('history', "{$this->claim['token']}:$cursor"));
        $this->cursor = $cursor;
    }

    /**
     * Opens the home.
     *
     * @param string $device
     * @return Engine
     */
    private static function engine(string $device): Engine {
        $threads = (int) get_config('local_lmsrec', 'threads');
        return node::library()->open(home: node::home(), device: $device, threads: $threads > 0 ? $threads : null);
    }
}
