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

use Lmsrec\Learner;
use local_lmsrec\local\concepts\concepts;
use local_lmsrec\local\source\source;

/**
 * Live mode: makes a learner's lists in the request, on any node, from a published model and the database.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class live {
    /** @var int The most facts, and the most signals, that are read. */
    private const RECENT = 2000;

    /**
     * The name of a published model.
     *
     * @param string $type "course", or that of the concepts.
     * @return string
     */
    public static function filename(string $type): string {
        return "$type.model";
    }

    /**
     * A learner's lists for a place.
     *
     * @param int $userid
     * @param int $courseid
     * @param callable $eligible Gives the ids of what is open to them.
     * @return array|null Null if live mode is off, or cannot make them.
     */
    public static function lists(int $userid, int $courseid, callable $eligible): ?array {
        // One who only visits a course has no stored lists there, and gets no live ones.
        if (!get_config('local_lmsrec', 'live') || ($courseid && !is_enrolled(\context_course::instance($courseid), $userid))) {
            return null;
        }
        $type = $courseid ? concepts::chosen()->type() : 'course';
        try {
            $path = files::local_copy(self::filename($type));
            if (!$path) {
                return null;
            }
            $scorer = new scorer(self::engine($path));
            $history = records::of(self::facts($userid, $courseid));
            return $courseid
                ? $scorer->concepts([new Learner(history: $history, allow: $eligible())], $courseid, $type)[0]
                : $scorer->courses([new Learner(history: $history)], $eligible())[0];
        } catch (\Lmsrec\Exception\UnavailableException $fault) {
            // The status page says why the library does not load.
            return null;
        } catch (\Throwable $fault) {
            debugging("local_lmsrec shows stored lists instead of live ones: {$fault->getMessage()}", DEBUG_DEVELOPER);
            return null;
        }
    }

    /**
     * Opens a model without a cache.
     *
     * @param string $path
     * @return \Lmsrec\Engine
     */
    private static function engine(string $path): \Lmsrec\Engine {
        return node::library('livelibrary')->open(model_files: [$path], device: 'cpu', threads: 1);
    }

    /**
     * The learner's history in a place, with what still waits in the outbox.
     *
     * @param int $userid
     * @param int $courseid
     * @return fact[]
     */
    private static function facts(int $userid, int $courseid): array {
        global $DB;
        $kinds = $courseid
            ? [...fact::OF_ACTIVITIES, fact::PROFICIENCY, fact::ENROLMENT, fact::DISMISSED]
            : [fact::ENROLMENT, fact::LEAVING, fact::GRADUATION, fact::DISMISSED];
        $scope = new scope([$userid], $courseid);
        [$within, $params] = $scope->sql('userid', 'courseid');
        [$in, $more] = $DB->get_in_or_equal($kinds, SQL_PARAMS_NAMED);
        $facts = history::find("retracted = 0 AND $within AND kind $in", $params + $more, self::RECENT, 'timeoccurred DESC, id');

        $signals = outbox::read(self::RECENT, array_filter(['userid' => $userid, 'courseid' => $courseid]));
        $pending = array_filter(array_map(fn(signal $signal): ?fact => $signal->fact(), $signals));
        $changed = array_replace([], ...collector::places($signals));
        foreach (array_intersect_key(source::all(), $changed, array_flip($kinds)) as $kind => $source) {
            $facts = array_filter($facts, fn(fact $fact): bool => $fact->kind !== $kind || !$source->is_gone($courseid > 0));
            array_push($pending, ...$source->read($scope));
        }
        $wanted = array_filter([...$facts, ...$pending], fn(fact $fact): bool => in_array($fact->kind, $kinds, true));
        return array_column($wanted, null, 'fingerprint');
    }
}
