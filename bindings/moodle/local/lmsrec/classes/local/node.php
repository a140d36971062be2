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

use Lmsrec\Library;

/**
 * This machine: whether it does the work, its library and the folder of its cache.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class node {
    /**
     * Whether this is the node that the settings name. Without a name, any node is.
     *
     * @return bool
     */
    public static function is_working(): bool {
        return in_array(self::named(), ['', strtolower(gethostname())], true);
    }

    /**
     * Loads the native library.
     *
     * @param string $setting The one that holds its path.
     * @return Library
     */
    public static function library(string $setting = 'library'): Library {
        if (!class_exists(Library::class)) {
            require_once(__DIR__ . '/../../thirdparty/lmsrec/autoload.php');
        }
        return Library::load(trim((string) get_config('local_lmsrec', $setting)) ?: null);
    }

    /**
     * The folder of the working node's cache. Sites and nodes may share its parent.
     *
     * @return string
     */
    public static function home(): string {
        return self::prefix() . substr(sha1(self::named()), 0, 8);
    }

    /**
     * Deletes this site's caches on this machine.
     *
     * @param string|null $except A folder to keep.
     */
    public static function delete_caches(?string $except = null): void {
        foreach (glob(addcslashes(self::prefix(), '\\*?[]') . '*', GLOB_ONLYDIR) ?: [] as $folder) {
            if ($folder !== $except) {
                remove_dir($folder);
            }
        }
    }

    /**
     * The host name in the settings.
     *
     * @return string
     */
    private static function named(): string {
        return strtolower(trim((string) get_config('local_lmsrec', 'node')));
    }

    /**
     * How the paths of this site's caches begin. A copy of a site keeps its identifier, but not its address.
     *
     * @return string
     */
    private static function prefix(): string {
        global $CFG;
        $parent = rtrim(trim((string) get_config('local_lmsrec', 'home')), '/');
        $site = $parent === '' ? '' : substr(sha1(get_site_identifier() . $CFG->wwwroot), 0, 8) . '-';
        return ($parent ?: "$CFG->dataroot/lmsrec") . "/cache-$site";
    }
}
