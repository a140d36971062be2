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
 * Checks, without Moodle or the library, that a built plugin's copy of the binding has all that the plugin calls.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

// phpcs:disable moodle.Files.MoodleInternal -- It runs without Moodle.
require("$argv[1]/thirdparty/lmsrec/autoload.php");

$missing = [];
$folder = new RecursiveDirectoryIterator("$argv[1]/classes", FilesystemIterator::SKIP_DOTS);
foreach (new RecursiveIteratorIterator($folder) as $file) {
    $source = file_get_contents($file);
    preg_match_all('/Lmsrec(?:\\\\\w+)+/', $source, $classes);
    foreach (array_unique($classes[0]) as $class) {
        if (!class_exists($class)) {
            $missing[] = $class;
            continue;
        }
        $short = (new ReflectionClass($class))->getShortName();
        preg_match_all("/\\b$short::(?!class)(\\w+)/", $source, $members);
        foreach ($members[1] as $member) {
            if (!method_exists($class, $member) && !defined("$class::$member")) {
                $missing[] = "$class::$member";
            }
        }
    }
    preg_match_all('/engine->(\w+)\(/', $source, $calls);
    foreach ($calls[1] as $method) {
        if (!method_exists(Lmsrec\Engine::class, $method)) {
            $missing[] = "Lmsrec\\Engine::$method";
        }
    }
}
if ($missing) {
    fwrite(STDERR, 'The bundled binding lacks ' . implode(', ', array_unique($missing)) . "\n");
    exit(1);
}
