<?php

namespace Lmsrec\Tests;

use Lmsrec\{Action, Cursor, Engine, ItemStatus, Kind, Learner, Level, Library, ListKind, Origin, Outcome};
use Lmsrec\{Record, Request, Response, Task, Usage};
use Lmsrec\Exception\LmsrecException;

final class ConformanceTest extends InFolder
{
    private const WHOLE = ['record', 'recommend', 'many', 'each', 'all'];
    private const CONSTRUCTORS = [1 => 'enrolment', 'activity', 'assessment', 'feedback', 'course', 'concept',
        'teacher', 'topic', 'resource', 'prerequisite', 'learner'];
    private const RENAMED = ['concept_id' => 'concept', 'prerequisite' => 'requires',
        'teacher_seconds' => 'teacherSeconds', 'as_of' => 'asOf'];
    private const ENUMS = ['action' => Action::class, 'origin' => Origin::class, 'outcome' => Outcome::class,
        'level' => Level::class, 'response' => Response::class, 'status' => ItemStatus::class,
        'usage' => Usage::class, 'task' => Task::class];
    private const ARRAYS = ['allow', 'deny', 'courses', 'topics', 'interests', 'learners'];

    private $engine;
    private $nested;
    private $logged = '';
    private $records = [];
    private $learners = [];

    public function testTheScenario()
    {
        $lines = file(self::PACKAGE . '/../conformance/scenario.tsv', FILE_IGNORE_NEW_LINES);
        foreach (preg_grep('/^[^#]/', $lines) as $line) {
            [$step, $expected] = explode("\t=>\t", $line) + [1 => 'OK'];
            [$status, $part] = explode("\t", $expected) + [1 => ''];
            $cells = explode("\t", $step);
            try {
                [$actual, $answer] = ['OK', (string) $this->step(...$cells)];
            } catch (LmsrecException $error) {
                $actual = strtoupper(preg_replace('/\B[A-Z]/', '_$0', $error->status->name));
                $answer = $error->getMessage();
            }
            $this->assertSame($status, $actual, "$line: $answer");
            if ($status === 'OK' && in_array($cells[0], self::WHOLE)) {
                $this->assertSame($part, $answer, $line);
            } else {
                $this->assertTrue(str_contains($answer, $part), "$line: $answer");
            }
        }
    }

    private function step($verb, ...$cells)
    {
        $options = json_decode($cells[0] ?? '', true) ?? [];
        $json = fn ($result) => json_encode($result, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES);
        return match ($verb) {
            'file' => @mkdir(dirname($cells[0])) | file_put_contents($cells[0], hex2bin($cells[1])),
            'open' => !$this->engine = Engine::open($options),
            'add' => $this->add(self::fields($cells)),
            'who' => $this->who(self::fields($cells)),
            'record' => $this->record(self::fields($cells)),
            'recommend', 'many', 'each', 'all' => $this->lists($verb, self::fields($cells)),
            'load_model' => $this->engine->loadModel($cells[0]),
            'progress' => $this->engine->onProgress(match ($cells[0]) {
                'cancel' => fn () => false,
                'train' => $this->trainNested(...),
                'none' => null,
            }),
            'log' => $this->engine->onLog($cells[0] === 'none' ? null : $this->log(...)),
            'logged' => $this->logged,
            'process_limit' => Library::load()->limitProcess($options),
            'gpu_release' => Library::load()->releaseGpu(),
            'export_learner' => $json($this->engine->exportLearner($options['learner'])),
            'nested' => throw $this->nested,
            'build_info' => $json(Library::load()->buildInfo()),
            'doctor' => $json(Library::load()->doctor($options)),
            'status' => $json($this->engine->status()),
            default => $json($this->engine->$verb($options)),
        };
    }

    /** As named arguments. This file has no strict types, so text becomes the numbers that they take. */
    private static function fields($cells)
    {
        $fields = [];
        foreach ($cells as $cell) {
            [$name, $value] = explode('=', $cell, 2);
            $fields[self::RENAMED[$name] ?? $name] = match (true) {
                isset(self::ENUMS[$name]) => self::ENUMS[$name]::from($value),
                in_array($name, self::ARRAYS) => $value === '' ? [] : explode(',', $value),
                default => $value,
            };
        }
        return $fields;
    }

    private static function take(&$fields, $name)
    {
        $value = $fields[$name] ?? null;
        unset($fields[$name]);
        return $value;
    }

    private function add($fields)
    {
        $kind = Kind::from(self::take($fields, 'kind'));
        $this->records[] = self::take($fields, 'retract')
            ? Record::retraction($kind, $fields['id'])
            : Record::{self::CONSTRUCTORS[$kind->value]}(...$fields + ($kind->value < 5 ? ['learner' => null] : []));
    }

    private function who($fields)
    {
        $history = self::take($fields, 'history') ? array_splice($this->records, 0) : null;
        $this->learners[] = new Learner(...$fields + ['history' => $history]);
    }

    private function record($fields)
    {
        $cursor = $fields ? new Cursor($fields['cursor_name'], $fields['cursor_value']) : null;
        $own = $this->engine->record(array_splice($this->records, 0), $cursor);
        return "$own->events $own->duplicates $own->retracted $own->catalogueRows $own->erased";
    }

    private function log($level, $message)
    {
        $this->logged = "$level->value $message";
    }

    private function trainNested()
    {
        try {
            $this->engine->train();
        } catch (LmsrecException $error) {
            $this->nested = $error;
        }
    }

    private function lists($verb, $fields)
    {
        $who = self::take($fields, 'learner') ?? self::take($fields, 'learners');
        $flags = (int) self::take($fields, 'flags');
        $fields['kind'] = ListKind::from($fields['kind'] ?? 1);
        $request = new Request(...$fields + ['includeDone' => $flags & 1, 'requirePrerequisites' => $flags & 2]);
        $lists = match ($verb) {
            'recommend' => [$this->engine->recommend($who, $request)],
            'many' => $this->engine->recommendMany($who, $request),
            'each' => $this->engine->recommendEach(array_splice($this->learners, 0), $request),
            'all' => $this->engine->recommendAll($request),
        };
        $answer = '';
        foreach ($lists as $list) {
            $answer .= "[$list->learner|{$list->basis->value}|" . (int) $list->modelVersion;
            foreach ($list as $item) {
                $why = $item->reason;
                $answer .= "; $item->id|$item->title|$item->course|" . implode(',', $item->resources)
                    . "|{$why->code->value}|$why->item|$why->subject|$why->text";
            }
            $answer .= ']';
        }
        return $answer;
    }
}
