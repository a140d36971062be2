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
 * The events that are observed.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$observers = array_map(fn(string $eventname): array => [
    'eventname' => $eventname,
    'callback' => '\local_lmsrec\observer::observe',
    // After the commit, so that a failed insert cannot spoil the transaction of a page.
    'internal' => false,
], [
    '\core\event\assessable_submitted',
    '\core\event\cohort_member_added',
    '\core\event\competency_evidence_created',
    '\core\event\course_completed',
    '\core\event\course_deleted',
    '\core\event\course_module_completion_updated',
    '\core\event\course_module_deleted',
    '\core\event\course_module_viewed',
    '\core\event\course_reset_ended',
    '\core\event\course_restored',
    '\core\event\course_updated',
    '\core\event\grade_deleted',
    '\core\event\grade_item_deleted',
    '\core\event\grade_item_updated',
    '\core\event\group_member_added',
    '\core\event\role_assigned',
    '\core\event\role_unassigned',
    '\core\event\tag_added',
    '\core\event\tag_removed',
    '\core\event\user_deleted',
    '\core\event\user_enrolment_created',
    '\core\event\user_enrolment_deleted',
    '\core\event\user_enrolment_updated',
    '\core\event\user_graded',
    '\core\event\user_loggedin',
    '\mod_forum\event\discussion_deleted',
    '\mod_forum\event\post_created',
    '\mod_forum\event\post_deleted',
    '\mod_quiz\event\attempt_deleted',
    '\mod_quiz\event\attempt_manual_grading_completed',
    '\mod_quiz\event\attempt_regraded',
    '\mod_quiz\event\attempt_submitted',
]);
