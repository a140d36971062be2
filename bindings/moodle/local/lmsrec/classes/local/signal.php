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
 * One row of the outbox: something has happened.
 *
 * Its kind is one of those here or one of a fact's. Where Moodle's own tables hold the fact, the signal
 * only says where to look, so repeated and reordered signals do no harm.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class signal {
    /** @var string What the learner may enter has perhaps changed. */
    public const ACCESS = 'access';
    /** @var string The course's catalogue rows have perhaps changed. */
    public const CATALOGUE = 'catalogue';
    /** @var string The course was reset or restored. The state is "afresh" if its learners begin again. */
    public const RESET = 'reset';
    /** @var string The activity was deleted. */
    public const REMOVAL = 'removal';
    /** @var string The course or the user was deleted. */
    public const DELETION = 'deletion';

    /**
     * Makes a signal.
     *
     * @param string $kind
     * @param int $userid
     * @param int $courseid
     * @param int $timecreated
     * @param int $itemid
     * @param int $objectid
     * @param string|null $state
     */
    public function __construct(
        /** @var string What happened. */
        public readonly string $kind,
        /** @var int The learner, or 0 for everyone in the course. */
        public readonly int $userid,
        /** @var int The course, or 0. */
        public readonly int $courseid,
        /** @var int When. */
        public readonly int $timecreated,
        /** @var int The activity, or what feedback is about. */
        public readonly int $itemid = 0,
        /** @var int The user enrolment or the forum post. */
        public readonly int $objectid = 0,
        /** @var string|null As in a fact. */
        public readonly ?string $state = null,
    ) {
    }

    /**
     * What an event means here, if anything. It makes no query.
     *
     * @param array $event The data of an event, or a row of the log with "other" decoded.
     * @param bool $loggedinas
     * @return self|null
     */
    public static function from_event(array $event, bool $loggedinas): ?self {
        $actor = (int) $event['userid'];
        $related = (int) $event['relateduserid'];
        // A teacher may submit on a learner's behalf.
        $author = $related ?: $actor;
        $other = (array) $event['other'];
        $inactivity = $event['contextlevel'] == CONTEXT_MODULE;
        $make = fn(string $kind, int $userid = 0, ?string $state = null): self => new self(
            $kind,
            $userid,
            (int) $event['courseid'],
            (int) $event['timecreated'],
            $inactivity ? (int) $event['contextinstanceid'] : 0,
            (int) $event['objectid'],
            $state,
        );
        $origin = source\enrolments::origin($other['enrol'] ?? '');
        // Registrars, cohorts and resets unenrol learners when a course is simply over.
        $leaving = $origin === 'chosen' && $actor === $related ? 'withdraw' : 'end';
        $islast = !empty(((array) ($other['userenrolment'] ?? []))['lastenrol']);
        $ownwork = $inactivity && $actor > 0 && !$loggedinas && !$event['anonymous'] && !isguestuser($actor);

        return match ("{$event['target']}_{$event['action']}") {
            'course_module_viewed' => $ownwork ? $make(fact::VIEW, $actor) : null,
            'assessable_submitted' => $ownwork ? $make(fact::VIEW, $author) : null,
            'user_enrolment_created' => $make(fact::ENROLMENT, $related, $origin),
            'user_enrolment_deleted' => $islast ? $make(fact::LEAVING, $related, $leaving) : null,
            'course_completed' => $make(fact::GRADUATION, $related),
            'course_module_completion_updated' => $make(fact::COMPLETION, $related),
            'user_graded', 'grade_deleted' => $make(fact::GRADE, $related),
            'grade_item_updated', 'grade_item_deleted' => $make(fact::GRADE),
            'attempt_submitted', 'attempt_regraded', 'attempt_deleted', 'attempt_manual_grading_completed'
                => $make(fact::ATTEMPT, $related),
            'post_created' => $make(fact::EXCHANGE, $actor),
            'post_deleted', 'discussion_deleted' => $make(fact::EXCHANGE),
            'competency_evidence_created' => $make(fact::PROFICIENCY, $related),
            'user_loggedin' => $make(self::ACCESS, $actor),
            'user_enrolment_updated', 'group_member_added', 'cohort_member_added' => $make(self::ACCESS, $related),
            'course_updated', 'role_assigned', 'role_unassigned', 'tag_added', 'tag_removed'
                => $event['contextlevel'] == CONTEXT_COURSE ? $make(self::CATALOGUE) : null,
            'course_reset_ended'
                => $make(self::RESET, 0, empty($other['reset_options']['reset_completion']) ? null : 'afresh'),
            'course_restored' => $make(self::RESET),
            'course_module_deleted' => $make(self::REMOVAL),
            'course_deleted' => $make(self::DELETION),
            'user_deleted' => $make(self::DELETION, (int) $event['objectid']),
            default => null,
        };
    }

    /**
     * The fact that this signal holds by itself, if any.
     *
     * @return fact|null
     */
    public function fact(): ?fact {
        $make = fn(int $itemid, string $occasion): fact
            => new fact($this->kind, $this->userid, $this->courseid, $itemid, $this->timecreated, $occasion, $this->state);
        return match ($this->kind) {
            fact::ENROLMENT, fact::LEAVING => $make(0, (string) $this->objectid),
            // This is what keeps the history compact.
            fact::VIEW => $make($this->itemid, (string) intdiv($this->timecreated, DAYSECS)),
            fact::SHOWN, fact::OPENED => $make($this->itemid, $this->state . intdiv($this->timecreated, WEEKSECS)),
            default => null,
        };
    }
}
