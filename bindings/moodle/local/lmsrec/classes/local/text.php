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
 * Turns the names that people have typed into text for a page or the catalogue.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class text {
    /**
     * A name as a title in the catalogue, which takes 4,096 bytes at most.
     *
     * @param string $name
     * @return string
     */
    public static function title(string $name): string {
        return \core_text::substr($name, 0, 255);
    }

    /**
     * A name in the user's language. Whatever looks like a tag stays as text, but for multi-language spans.
     *
     * @param string $name
     * @param \context $context
     * @return string
     */
    public static function plain(string $name, \context $context): string {
        $guarded = preg_replace('~<(?!/?(span|lang)\b)~i', '&lt;', $name);
        return html_entity_decode(
            strip_tags(format_string($guarded, true, ['context' => $context])),
            ENT_QUOTES | ENT_HTML5,
            'UTF-8',
        );
    }
}
