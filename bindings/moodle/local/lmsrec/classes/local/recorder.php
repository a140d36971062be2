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

use local_lmsrec\local\source\source;

/**
 * Writes the history, from signals and from sources, and marks the lists that this affects.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class recorder {
    /** @var screen Says which facts to keep. */
    private readonly screen $screen;

    /**
     * Makes a recorder for one run of a task.
     *
     * @param int $urgency
     */
    public function __construct(
        /** @var int How urgently the lists that it affects are due. */
        private readonly int $urgency,
    ) {
        $this->screen = new screen();
    }

    /**
     * Stores the facts that signals hold by themselves.
     *
     * @param signal[] $signals
     * @return fact[] The new ones.
     */
    public function note(array $signals): array {
        $facts = array_filter(array_map(fn(signal $signal): ?fact => self::settle($signal)->fact(), $signals));
        return history::save($this->screen->keep($facts), false);
    }

    /**
     * Makes the history agree with the sources.
     *
     * @param scope $scope
     * @param string[]|null $kinds Those of the sources, or null for all.
     */
    public function compare(scope $scope, ?array $kinds = null): void {
        $changed = [];
        foreach (source::all() as $kind => $source) {
            if ($kinds !== null && !in_array($kind, $kinds, true)) {
                continue;
            }
            $facts = $this->screen->keep($source->read($scope));
            $stored = array_column(self::stored($scope, $kind), null, 'fingerprint');
            $missing = array_diff_key($stored, array_column($facts, null, 'fingerprint'));
            $enrolled = $missing ? $scope->enrolments() : [];
            $gone = array_filter(
                $missing,
                fn(fact $fact): bool => $source->is_gone(isset($enrolled[$fact->userid][$fact->courseid])),
            );
            array_push($changed, ...history::save($facts, true), ...history::retract($gone));
        }
        $this->mark($changed);
    }

    /**
     * Retracts the views of learners who begin a course again.
     *
     * @param scope $scope
     */
    public function forget_views(scope $scope): void {
        $this->mark(history::retract(self::stored($scope, fact::VIEW)));
    }

    /**
     * Retracts all facts about an activity.
     *
     * @param int $courseid
     * @param int $cmid
     */
    public function forget_activity(int $courseid, int $cmid): void {
        global $DB;
        [$in, $kinds] = $DB->get_in_or_equal(fact::OF_ACTIVITIES);
        $select = "retracted = 0 AND courseid = ? AND itemid = ? AND kind $in";
        while ($facts = history::find($select, [$courseid, $cmid, ...$kinds], 5000)) {
            history::retract($facts);
        }
    }

    /**
     * Marks the lists that changed facts affect.
     *
     * @param fact[] $facts
     */
    public function mark(array $facts): void {
        $pairs = [];
        foreach ($facts as $fact) {
            if ($fact->kind === fact::SHOWN || $fact->kind === fact::OPENED) {
                continue;
            }
            $pairs[$fact->userid][$fact->courseid] = true;
            if (!$fact->is_of_activity()) {
                $pairs[$fact->userid][0] = true;
            }
        }
        list_store::mark($pairs, $this->urgency);
    }

    /**
     * The facts of one kind that the history holds.
     *
     * @param scope $scope
     * @param string $kind
     * @return fact[]
     */
    private static function stored(scope $scope, string $kind): array {
        [$within, $params] = $scope->sql('userid', 'courseid');
        return history::find("retracted = 0 AND kind = :kind AND $within", $params + ['kind' => $kind]);
    }

    /**
     * Leaving a course that one has completed is no withdrawal.
     *
     * @param signal $signal
     * @return signal
     */
    private static function settle(signal $signal): signal {
        $isend = $signal->state === 'withdraw'
            && source::all()[fact::GRADUATION]->read(new scope([$signal->userid], $signal->courseid));
        return $isend ? new signal(...['state' => 'end'] + get_object_vars($signal)) : $signal;
    }
}
