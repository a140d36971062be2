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

/**
 * One thing that is known of a learner, and one row of the history.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class fact {
    /** @var string They joined a course. The state is "chosen" or "assigned". */
    public const ENROLMENT = 'enrolment';
    /** @var string They left a course. The state is "withdraw" or "end". */
    public const LEAVING = 'leaving';
    /** @var string They completed a course. */
    public const GRADUATION = 'graduation';
    /** @var string They opened an activity, or submitted to it, on one day. */
    public const VIEW = 'view';
    /** @var string They finished an activity. The state is "completed" or "failed". */
    public const COMPLETION = 'completion';
    /** @var string Their grade for an activity or, without an item, their course total. The state may be "failed". */
    public const GRADE = 'grade';
    /** @var string They finished an attempt at a quiz. */
    public const ATTEMPT = 'attempt';
    /** @var string They answered a teacher in a forum, or a teacher answered them. */
    public const EXCHANGE = 'exchange';
    /** @var string They were rated in a competency of a course. The state is "completed" or "failed". */
    public const PROFICIENCY = 'proficiency';
    /** @var string They were shown a recommendation. Here and in the next two, the state is the item's type. */
    public const SHOWN = 'shown';
    /** @var string They opened a recommendation. */
    public const OPENED = 'opened';
    /** @var string They dismissed a recommendation. */
    public const DISMISSED = 'dismissed';
    /** @var string They are staff, and so not trained on. */
    public const STAFF = 'staff';

    /** @var string[] The kinds whose item, if they have one, is an activity. */
    public const OF_ACTIVITIES = [self::VIEW, self::COMPLETION, self::GRADE, self::ATTEMPT, self::EXCHANGE];
    /** @var string[] The kinds that say what became of a recommendation. */
    public const FEEDBACK = [self::SHOWN, self::OPENED, self::DISMISSED];

    /** @var string Names the fact across corrections, without spelling out the learner's id. */
    public readonly string $fingerprint;

    /**
     * Makes a fact.
     *
     * @param string $kind
     * @param int $userid
     * @param int $courseid
     * @param int $itemid
     * @param int $timeoccurred
     * @param string $occasion Tells it from others of its kind about the same learner and item.
     * @param string|null $state
     * @param float|null $score
     * @param int|null $seconds
     * @param int $retracted
     * @param string|null $fingerprint That of a stored fact, in place of the occasion.
     */
    public function __construct(
        /** @var string One of the constants. */
        public readonly string $kind,
        /** @var int The learner. */
        public readonly int $userid,
        /** @var int The course. */
        public readonly int $courseid,
        /** @var int The activity, the competency of a course, what feedback is about, or 0. */
        public readonly int $itemid,
        /** @var int When, or 0. */
        public readonly int $timeoccurred,
        string $occasion = '',
        /** @var string|null Depends on the kind. */
        public readonly ?string $state = null,
        /** @var float|null From 0 to 1, with the four decimals that are stored. */
        public readonly ?float $score = null,
        /** @var int|null How long it took. */
        public readonly ?int $seconds = null,
        /** @var int 1 if it no longer holds. */
        public readonly int $retracted = 0,
        ?string $fingerprint = null,
    ) {
        $this->fingerprint = $fingerprint ?? substr(sha1("$kind $userid $courseid $itemid $occasion"), 0, 20);
    }

    /**
     * The fact in a row of the history.
     *
     * @param \stdClass $row
     * @return self
     */
    public static function from_row(\stdClass $row): self {
        $fields = (array) $row;
        unset($fields['id']);
        return new self(...$fields);
    }

    /**
     * The same fact, as no longer holding.
     *
     * @return self
     */
    public function retraction(): self {
        return new self(...['retracted' => 1] + get_object_vars($this));
    }

    /**
     * Whether the item is an activity.
     *
     * @return bool
     */
    public function is_of_activity(): bool {
        return $this->itemid && in_array($this->kind, self::OF_ACTIVITIES, true);
    }

    /**
     * A value as a score, or null if there is no range.
     *
     * @param float $value
     * @param float $least
     * @param float $most
     * @return float|null
     */
    public static function scale(float $value, float $least, float $most): ?float {
        return $most > $least ? round(max(0, min(1, ($value - $least) / ($most - $least))), 4) : null;
    }
}
