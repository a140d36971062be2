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

namespace local_lmsrec\output;

use local_lmsrec\check\check;
use local_lmsrec\local\files;
use local_lmsrec\local\state;

/**
 * The status page. It shows what the working node last reported, and so needs no native code.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class status_page implements \renderable, \templatable {
    #[\Override]
    public function export_for_template(\renderer_base $output): array {
        $sync = state::get('sync');
        $checks = array_map(function (check $check) use ($output): array {
            $result = $check->get_result();
            return ['name' => $check->get_name(), 'badge' => $output->check_result($result), 'summary' => $result->get_summary()];
        }, check::all());
        $counts = array_map(fn(string $name): array => [
            'name' => get_string("count:$name", 'local_lmsrec'),
            'count' => self::number($sync['counts'][$name] ?? 0),
        ], ['learners', 'courses', 'concepts', 'enrolments', 'activity', 'assessments', 'feedback']);

        $actions = [];
        foreach (has_capability('moodle/site:config', \context_system::instance()) ? ['retrain', 'rebuild'] : [] as $action) {
            $url = new \moodle_url('/local/lmsrec/status.php', ['action' => $action]);
            $actions[] = (new \single_button($url, get_string("status:$action", 'local_lmsrec')))->export_for_template($output);
        }
        return [
            'checks' => $checks,
            'counts' => $counts,
            'models' => array_map(fn(array $model): array => self::model($model, $sync['feedback']), $sync['models'] ?? []),
            'reporturl' => files::get(files::REPORT) ? (new \moodle_url('/local/lmsrec/report.php'))->out(false) : null,
            'actions' => $actions,
        ];
    }

    /**
     * What is shown of an active model.
     *
     * @param array $model
     * @param array $feedback What became of each model's lists.
     * @return array
     */
    private static function model(array $model, array $feedback): array {
        $scores = array_map(fn(array $score): array => [
            'name' => get_string_manager()->string_exists("model:{$score['model']}", 'local_lmsrec')
                ? get_string("model:{$score['model']}", 'local_lmsrec')
                : $score['model'],
            'score' => format_float($score['ndcg']['mean'], 3) . ' ± ' . format_float($score['ndcg']['margin'], 3),
            'serves' => $score['model'] === $model['serves'],
        ], $model['validation']['scores'] ?? []);
        $own = current(array_filter($feedback, fn(array $rates): bool => $rates['version'] === $model['version']));
        return [
            'title' => get_string("task:{$model['task']}", 'local_lmsrec'),
            'summary' => get_string('status:model', 'local_lmsrec', [
                'version' => $model['version'],
                'time' => userdate(intdiv($model['trained_at'], 1000)),
                'learners' => self::number($model['learners']),
                'items' => self::number($model['items']),
            ]),
            'hasscores' => (bool) $scores,
            'scores' => $scores,
            'feedback' => $own ? get_string('status:feedback', 'local_lmsrec', [
                'shown' => self::number($own['shown']),
                'opened' => format_float(100 * $own['open_rate']),
                'taken' => format_float(100 * $own['enrol_rate']),
                'dismissed' => format_float(100 * $own['dismiss_rate']),
            ]) : null,
        ];
    }

    /**
     * A whole number as the user's language writes it.
     *
     * @param int $number
     * @return string
     */
    private static function number(int $number): string {
        return number_format($number, 0, '', get_string('thousandssep', 'langconfig'));
    }
}
