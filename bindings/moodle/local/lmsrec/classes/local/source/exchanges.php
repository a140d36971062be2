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

namespace local_lmsrec\local\source;

use local_lmsrec\local\fact;
use local_lmsrec\local\scope;
use local_lmsrec\local\staff;

/**
 * Forum replies between a learner and a teacher of the course, in either direction.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class exchanges extends source {
    /** @var float An exchange is taken to last as long as reading both posts does, at 200 words a minute. */
    private const SECONDS_PER_WORD = 0.3;

    #[\Override]
    public function read(scope $scope): array {
        $facts = [];
        foreach (['reply' => 'post', 'post' => 'reply'] as $learner => $teacher) {
            [$teaches, $params] = staff::teaches_sql("$teacher.userid", 'd.course');
            $sql = "SELECT reply.id, reply.created, $learner.userid, d.course, cm.id AS cmid,
                           COALESCE(reply.wordcount, 0) + COALESCE(post.wordcount, 0) AS words
                      FROM {forum_posts} reply
                      JOIN {forum_posts} post ON post.id = reply.parent
                      JOIN {forum_discussions} d ON d.id = reply.discussion
                      JOIN {modules} m ON m.name = 'forum'
                      JOIN {course_modules} cm ON cm.module = m.id AND cm.instance = d.forum
                     WHERE reply.deleted = 0 AND post.deleted = 0 AND $teaches";
            foreach ($scope->rows($sql, "$learner.userid", 'd.course', $params) as $row) {
                $seconds = max(1, (int) round($row->words * self::SECONDS_PER_WORD));
                $facts[] = new fact(
                    fact::EXCHANGE,
                    $row->userid,
                    $row->course,
                    $row->cmid,
                    $row->created,
                    $row->id,
                    seconds: $seconds,
                );
            }
        }
        return $facts;
    }

    /**
     * Whom a post answers, or 0.
     *
     * @param int $postid
     * @return int
     */
    public static function addressee(int $postid): int {
        global $DB;
        $sql = 'SELECT post.userid FROM {forum_posts} reply JOIN {forum_posts} post ON post.id = reply.parent WHERE reply.id = ?';
        return (int) $DB->get_field_sql($sql, [$postid]);
    }
}
