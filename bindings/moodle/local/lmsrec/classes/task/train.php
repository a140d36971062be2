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

namespace local_lmsrec\task;

use Lmsrec\Engine;
use Lmsrec\Exception\LmsrecException;
use Lmsrec\Exception\NotEnoughDataException;
use local_lmsrec\local\cache;
use local_lmsrec\local\concepts\concepts;
use local_lmsrec\local\files;
use local_lmsrec\local\live;
use local_lmsrec\local\node;
use local_lmsrec\local\state;

/**
 * Trains the models that are due, on the working node, and publishes them and the report.
 *
 * @package    local_lmsrec
 * @copyright  2027 the lmsrec contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
final class train extends \core\task\scheduled_task {
    #[\Override]
    public function get_name(): string {
        return get_string('task:train', 'local_lmsrec');
    }

    #[\Override]
    public function execute(): void {
        if (!node::is_working() || !state::get('ready')) {
            mtrace('Another node does the work, or the cache is still being filled.');
            return;
        }
        $engine = null;
        try {
            $engine = cache::current(get_config('local_lmsrec', 'device') ?: 'auto')?->engine;
            if ($engine) {
                $trained = self::train_due($engine);
                self::publish_models($engine);
                if ($trained || !files::get(files::REPORT)) {
                    self::publish_report($engine);
                }
            }
            state::set('trainingerror', null);
        } catch (LmsrecException $fault) {
            state::set('trainingerror', $fault->getMessage());
            throw $fault;
        } finally {
            $engine?->close();
        }
    }

    /**
     * Trains what is due, or everything if an administrator has asked for it.
     *
     * @param Engine $engine
     * @return bool Whether there is a new model.
     */
    private static function train_due(Engine $engine): bool {
        $due = state::set('retrain', null) ? ['course', 'concept'] : array_keys($engine->status()['training_due']);
        $trained = false;
        foreach ($due as $task) {
            try {
                $model = $engine->train(task: $task, budget: (int) get_config('local_lmsrec', 'budget') ?: null);
                mtrace("Trained $task model {$model['version']} on {$model['learners']} learners, on {$model['device']}.");
                $engine->models(action: 'prune');
                $trained = true;
            } catch (NotEnoughDataException $fault) {
                mtrace("No $task model yet: {$fault->getMessage()}");
            }
        }
        return $trained;
    }

    /**
     * Publishes the models for live mode. Each holds the catalogue too, so any change calls for a new file.
     *
     * @param Engine $engine
     */
    private static function publish_models(Engine $engine): void {
        if (!get_config('local_lmsrec', 'live')) {
            return;
        }
        foreach (array_column($engine->status()['models'], 'task') as $task) {
            files::publish(
                live::filename($task === 'course' ? $task : concepts::chosen()->type()),
                fn(string $path): array => $engine->models(action: 'export', task: $task, path: $path),
            );
        }
    }

    /**
     * Publishes the report. Lists do not depend on it, so a failure is only logged.
     *
     * @param Engine $engine
     */
    private static function publish_report(Engine $engine): void {
        try {
            files::publish(files::REPORT, fn(string $path): mixed => $engine->report(output: $path));
        } catch (\Throwable $fault) {
            mtrace("The report was not made: {$fault->getMessage()}");
        }
    }
}
