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

namespace local_lmsrec\check;

use core\check\result;

/**
 * How each model did against the best simple method, on what learners really went on to.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class accuracy extends check {
    #[\Override]
    protected function judge(array $sync): result {
        $status = result::OK;
        $summaries = [];
        foreach ($sync['models'] ?? [] as $model) {
            $scores = array_map(
                fn(array $ndcg): float => $ndcg['mean'],
                array_column($model['validation']['scores'] ?? [], 'ndcg', 'model'),
            );
            $baselines = array_diff_key($scores, [$model['model'] => true]);
            if (!$baselines) {
                continue;
            }
            // The library then lets that method serve, so learners lose nothing.
            $beaten = $model['serves'] !== $model['model'];
            $status = $beaten ? result::INFO : $status;
            $summaries[] = $this->say($status, $beaten ? 'beaten' : 'ok', [
                'task' => get_string("task:{$model['task']}", 'local_lmsrec'),
                'score' => format_float($scores[$model['model']], 3),
                'baseline' => format_float(max($baselines), 3),
            ])->get_summary();
        }
        return $summaries ? new result($status, implode(' ', $summaries)) : $this->say(result::INFO, 'none');
    }
}
