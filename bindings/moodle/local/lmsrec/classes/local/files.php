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
 * What the working node publishes in Moodle's file store for the others: models and the report.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class files {
    /** @var string The name of the report. */
    public const REPORT = 'report.html';

    /**
     * A published file.
     *
     * @param string $name
     * @return \stored_file|null
     */
    public static function get(string $name): ?\stored_file {
        return get_file_storage()->get_file(...self::place($name)) ?: null;
    }

    /**
     * Publishes a file in place of the earlier one.
     *
     * @param string $name
     * @param callable $write Writes it to the path that it is given.
     */
    public static function publish(string $name, callable $write): void {
        global $DB;
        $path = make_request_directory() . "/$name";
        $write($path);
        $transaction = $DB->start_delegated_transaction();
        try {
            self::get($name)?->delete();
            get_file_storage()->create_file_from_pathname(self::place($name), $path);
            $transaction->allow_commit();
        } catch (\Throwable $fault) {
            $transaction->rollback($fault);
        }
    }

    /**
     * The path of this node's copy of a published file, which is fetched if need be.
     *
     * @param string $name
     * @return string|null
     */
    public static function local_copy(string $name): ?string {
        $file = self::get($name);
        if (!$file) {
            return null;
        }
        $folder = make_localcache_directory("local_lmsrec/$name");
        $path = "$folder/{$file->get_contenthash()}";
        if (!is_file($path)) {
            // Under another name until it is whole, and then no older copy is needed.
            $partial = "$folder/." . random_string();
            if (!$file->copy_content_to($partial) || !rename($partial, $path)) {
                return null;
            }
            foreach (array_diff(preg_grep('/^\w/', scandir($folder)), [basename($path)]) as $old) {
                @unlink("$folder/$old");
            }
        }
        return $path;
    }

    /**
     * Deletes this node's copies.
     */
    public static function delete_copies(): void {
        remove_dir(make_localcache_directory('local_lmsrec'));
    }

    /**
     * Where a file is in the store.
     *
     * @param string $name
     * @return array
     */
    private static function place(string $name): array {
        return [
            'contextid' => \context_system::instance()->id,
            'component' => 'local_lmsrec',
            'filearea' => 'published',
            'itemid' => 0,
            'filepath' => '/',
            'filename' => $name,
        ];
    }
}
