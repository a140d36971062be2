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

use Lmsrec\Action;
use Lmsrec\Origin;
use Lmsrec\Record;
use Lmsrec\Response;
use Lmsrec\Usage;
use local_lmsrec\local\concepts\concepts;

/**
 * Turns facts into the library's records. Ids are Moodle's own numbers.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class records {
    /** @var int The library would refuse a whole batch for one time near the year 10000. */
    private const END_OF_TIME = 250000000000;

    /**
     * The records of some facts.
     *
     * @param fact[] $facts
     * @return Record[]
     */
    public static function of(array $facts): array {
        $concepts = concepts::chosen();
        $records = [];
        foreach ($facts as $fact) {
            $record = self::record($fact, $concepts);
            if ($record) {
                $isevent = $fact->kind !== fact::STAFF;
                $records[] = $fact->retracted && $isevent ? Record::retraction($record->kind, $fact->fingerprint) : $record;
            }
        }
        return $records;
    }

    /**
     * The record of a fact, unless it is about the type of concept that is not in use.
     *
     * @param fact $fact
     * @param concepts $concepts
     * @return Record|null
     */
    private static function record(fact $fact, concepts $concepts): ?Record {
        $time = $fact->timeoccurred > 0 && $fact->timeoccurred < self::END_OF_TIME ? $fact->timeoccurred * 1000 : null;
        $event = ['learner' => $fact->userid, 'time' => $time, 'id' => $fact->fingerprint];
        $incourse = $event + ['course' => $fact->courseid];
        $origin = $fact->state === 'chosen' ? Origin::Chosen : Origin::Assigned;
        $action = match ($fact->kind) {
            fact::ENROLMENT => Action::Enrol,
            fact::GRADUATION => Action::Complete,
            fact::LEAVING => $fact->state === 'withdraw' ? Action::Withdraw : Action::End,
            default => null,
        };
        if ($action) {
            return Record::enrolment(...$incourse, action: $action, origin: $origin);
        }
        if ($fact->kind === fact::STAFF) {
            return Record::learner($fact->userid, usage: $fact->retracted ? Usage::Normal : Usage::ServeOnly);
        }
        if ($fact->kind === fact::GRADE && !$fact->itemid) {
            return Record::assessment(...$incourse, score: $fact->score);
        }
        if (in_array($fact->kind, fact::FEEDBACK, true)) {
            return self::feedback($fact, $event, $concepts);
        }
        $subject = $concepts->subject($fact);
        $length = [$fact->kind === fact::EXCHANGE ? 'teacherSeconds' : 'seconds' => $fact->seconds];
        return $subject ? Record::activity(...$incourse + $subject + $length, score: $fact->score) : null;
    }

    /**
     * The record of feedback.
     *
     * @param fact $fact
     * @param array $event The learner, time and id.
     * @param concepts $concepts
     * @return Record|null
     */
    private static function feedback(fact $fact, array $event, concepts $concepts): ?Record {
        $column = ['course' => 'course', $concepts->type() => 'concept'][$fact->state] ?? null;
        $response = match ($fact->kind) {
            fact::SHOWN => Response::Shown,
            fact::OPENED => Response::Opened,
            fact::DISMISSED => Response::Dismissed,
        };
        return $column ? Record::feedback(...$event + [$column => $fact->itemid], response: $response) : null;
    }
}
