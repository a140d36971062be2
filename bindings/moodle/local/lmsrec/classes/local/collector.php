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

use local_lmsrec\local\source\exchanges;
use local_lmsrec\local\source\source;

/**
 * Empties the outbox into the history. It needs no native code.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class collector {
    /** @var int The signals of one transaction. */
    private const BATCH = 2000;
    /** @var int The learners whose facts are in memory at once. */
    public const LEARNERS = 100;

    /** @var recorder Writes the history. */
    private readonly recorder $recorder;

    /**
     * Makes a collector for one run of a task.
     */
    public function __construct() {
        $this->recorder = new recorder(list_store::URGENT);
    }

    /**
     * Deals with one batch of signals.
     *
     * @return bool Whether there may be more.
     */
    public function step(): bool {
        global $DB;
        $signals = outbox::read(self::BATCH);
        if (!$signals) {
            return false;
        }
        $transaction = $DB->start_delegated_transaction();
        $this->recorder->mark($this->recorder->note($signals));
        $this->act($signals);
        foreach (self::places($signals) as $courseid => $usersbykind) {
            foreach ($usersbykind as $kind => $users) {
                foreach (self::scopes($courseid, $users) as $scope) {
                    $this->recorder->compare($scope, [$kind]);
                }
            }
        }
        outbox::delete(array_keys($signals));
        $transaction->allow_commit();
        return count($signals) === self::BATCH;
    }

    /**
     * Does what signals ask for besides recording facts.
     *
     * @param signal[] $signals
     */
    private function act(array $signals): void {
        $changed = $visitors = [];
        foreach ($signals as $signal) {
            if ($signal->kind === signal::ACCESS) {
                $visitors[] = $signal->userid;
            } else if ($signal->kind === signal::CATALOGUE) {
                $changed[] = $signal->courseid;
            } else if ($signal->kind === signal::DELETION) {
                erasure::request($signal->userid, $signal->userid ? 0 : $signal->courseid);
            } else if ($signal->kind === signal::REMOVAL) {
                $this->recorder->forget_activity($signal->courseid, $signal->itemid);
            } else if ($signal->kind === signal::RESET && $signal->state === 'afresh') {
                foreach (self::scopes($signal->courseid, [0 => true]) as $scope) {
                    $this->recorder->forget_views($scope);
                }
            }
        }
        catalogue::mark(array_unique($changed));
        list_store::mark_learners(array_keys(consent::given($visitors)));
    }

    /**
     * Where signals say that the sources have changed.
     *
     * @param signal[] $signals
     * @return array Has [$courseid][$kind][$userid] for each place. User 0 is everyone.
     */
    public static function places(array $signals): array {
        $places = [];
        $kinds = array_keys(source::all());
        foreach ($signals as $signal) {
            $affected = match ($signal->kind) {
                // One who comes back finds their old work restored, or cleared.
                signal::RESET, fact::ENROLMENT => $kinds,
                // Hiding a quiz's grade hides its attempts' marks.
                fact::GRADE => [fact::GRADE, fact::ATTEMPT],
                default => array_intersect([$signal->kind], $kinds),
            };
            foreach ($affected as $kind) {
                $places[$signal->courseid][$kind][$signal->userid] = true;
            }
            if ($signal->kind === fact::EXCHANGE && $signal->userid && $userid = exchanges::addressee($signal->objectid)) {
                $places[$signal->courseid][fact::EXCHANGE][$userid] = true;
            }
        }
        return $places;
    }

    /**
     * Cuts some users of a course into scopes of a bounded size.
     *
     * @param int $courseid
     * @param array $users Has a key for each. User 0 is everyone who is enrolled.
     * @return scope[]
     */
    private static function scopes(int $courseid, array $users): array {
        global $DB;
        if (isset($users[0])) {
            $sql = 'SELECT ue.userid FROM {user_enrolments} ue JOIN {enrol} e ON e.id = ue.enrolid WHERE e.courseid = ?';
            $users += array_flip($DB->get_fieldset_sql($sql, [$courseid]));
            unset($users[0]);
        }
        $chunks = array_chunk(array_keys($users), self::LEARNERS);
        return array_map(fn(array $userids): scope => new scope($userids, $courseid), $chunks);
    }
}
