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

use local_lmsrec\local\concepts\outline;

/**
 * Tells which courses and activities are copies of each other.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class series {
    /**
     * Whether a course is another run of the one that it was copied from.
     *
     * Courses are also made by copying a template or an unrelated course, so half of the words in the shorter
     * name, and half of the copy's activities, must be the same.
     *
     * @param outline $copy
     * @param outline $original
     * @return bool
     */
    public static function is_rerun(outline $copy, outline $original): bool {
        $words = self::words($copy->course->fullname);
        $others = self::words($original->course->fullname);
        $activities = self::activity_keys($copy);
        return 2 * count(array_intersect($words, $others)) >= max(1, min(count($words), count($others)))
            && 2 * count(array_intersect($activities, self::activity_keys($original))) >= count($activities);
    }

    /**
     * What a copied activity shares with its original, to which Moodle keeps no link: its type, its name, and its
     * place among namesakes.
     *
     * @param outline $outline
     * @return string[] By the activity's id.
     */
    public static function activity_keys(outline $outline): array {
        $keys = $counts = [];
        foreach ($outline->activities as $cm) {
            $key = substr(sha1($cm->modname . ' ' . \core_text::strtolower(trim($cm->name))), 0, 12);
            $counts[$key] = ($counts[$key] ?? 0) + 1;
            $keys[$cm->id] = "$key:$counts[$key]";
        }
        return $keys;
    }

    /**
     * The words of a name, without its numbers.
     *
     * @param string $name
     * @return string[]
     */
    private static function words(string $name): array {
        preg_match_all('/[\p{L}\p{M}]+/u', \core_text::strtolower(strip_tags($name)), $found);
        return array_unique($found[0]);
    }
}
