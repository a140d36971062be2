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

namespace local_lmsrec\local\concepts;

use Lmsrec\Outcome;
use Lmsrec\Record;
use local_lmsrec\local\fact;

/**
 * Competencies as concepts, with activities as the resources that teach them.
 *
 * An id is that of a competency's link to a course. The links of one competency form a series.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class competencies extends concepts {
    /** @var array Each course's links, once they have been read. */
    private array $links = [];

    #[\Override]
    public function type(): string {
        return 'competency';
    }

    #[\Override]
    public function catalogue(outline $outline, int $series): array {
        $records = [];
        $links = $this->links($outline->course->id);
        $taught = array_fill_keys(array_keys($outline->activities), []);
        foreach ($links as $link) {
            foreach (array_intersect_key($link->cmids, $taught) as $cmid) {
                $taught[$cmid][] = $link->id;
            }
        }
        foreach (array_values($links) as $position => $link) {
            $records[] = Record::concept(
                $link->id,
                $link->shortname,
                $outline->course->id,
                $position,
                "competency:$link->competencyid",
            );
            // A competency waits for what all of its activities wait for.
            $ways = array_map(
                fn(\cm_info $cm): array => array_merge(
                    ...array_map(fn(int $id): array => $taught[$id], $outline->prerequisites($cm)),
                ),
                array_values(array_intersect_key($outline->activities, $link->cmids)),
            );
            $required = $ways ? array_diff(array_unique(array_intersect(...$ways)), [$link->id]) : [];
            foreach ($required ?: [null] as $id) {
                $records[] = Record::prerequisite($id, concept: $link->id);
            }
        }
        foreach ($taught as $cmid => $ids) {
            foreach ($ids ?: [null] as $id) {
                $records[] = Record::resource($cmid, $id);
            }
        }
        return $records;
    }

    #[\Override]
    public function subject(fact $fact): ?array {
        $outcome = self::outcome($fact);
        // Completing one of its activities does not complete a competency: being rated proficient does.
        return $fact->is_of_activity()
            ? ['resource' => $fact->itemid, 'outcome' => $outcome === Outcome::Completed ? Outcome::Viewed : $outcome]
            : ['concept' => $fact->itemid, 'outcome' => $outcome];
    }

    #[\Override]
    public function available(\stdClass $course, int $userid): array {
        $context = \context_course::instance($course->id);
        if (!\core_competency\api::is_enabled() || !has_capability('moodle/competency:coursecompetencyview', $context, $userid)) {
            return [];
        }
        $open = outline::open_to($course, $userid);
        $concepts = [];
        foreach ($this->links($course->id) as $link) {
            if ($activities = array_intersect_key($open, $link->cmids)) {
                $concepts[$link->id] = new concept($link->shortname, array_values($activities));
            }
        }
        return $concepts;
    }

    /**
     * A course's competencies, in its order.
     *
     * @param int $courseid
     * @return \stdClass[] Each has the "cmids" of its activities, as keys and as values.
     */
    private function links(int $courseid): array {
        global $DB;
        if (!isset($this->links[$courseid])) {
            $sql = 'SELECT link.id, link.competencyid, c.shortname, cm.id AS cmid
                      FROM {competency_coursecomp} link
                      JOIN {competency} c ON c.id = link.competencyid
                 LEFT JOIN ({competency_modulecomp} mc JOIN {course_modules} cm ON cm.id = mc.cmid)
                           ON mc.competencyid = c.id AND cm.course = link.courseid
                     WHERE link.courseid = ?
                  ORDER BY link.sortorder, link.id';
            $links = [];
            $rows = $DB->get_recordset_sql($sql, [$courseid]);
            foreach ($rows as $row) {
                $links[$row->id] ??= (object) ((array) $row + ['cmids' => []]);
                if ($row->cmid) {
                    $links[$row->id]->cmids[$row->cmid] = $row->cmid;
                }
            }
            $rows->close();
            $this->links[$courseid] = $links;
        }
        return $this->links[$courseid];
    }
}
