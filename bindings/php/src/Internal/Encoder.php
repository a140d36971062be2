<?php

declare(strict_types=1);

namespace Lmsrec\Internal;

use FFI\CData;
use Lmsrec\Cursor;
use Lmsrec\Exception\InvalidArgumentException;
use Lmsrec\Exception\InvalidRecordException;
use Lmsrec\Flag;
use Lmsrec\Known;
use Lmsrec\Learner;
use Lmsrec\Record;
use Lmsrec\Request;

/**
 * Turns one call's value objects into C structs, which live as long as this does.
 *
 * @internal
 */
final class Encoder
{
    /** A record's numbers, each with the bit that tells 0 from unknown. */
    private const NUMBERS = [
        'time' => Known::Time,
        'opens' => Known::Opens,
        'closes' => Known::Closes,
        'seconds' => Known::Seconds,
        'score' => Known::Score,
        'teacher_seconds' => Known::TeacherSeconds,
        'pauses' => Known::Pauses,
        'seeks' => Known::Seeks,
        'position' => Known::Position,
    ];
    private const UINT32_FIELDS = ['pauses' => true, 'seeks' => true, 'position' => true];

    public readonly Arena $arena;

    public function __construct(Api $api)
    {
        $this->arena = new Arena($api);
    }

    /** @param array<Record> $records */
    public function batch(array $records, ?Cursor $cursor): CData
    {
        $pointer = $this->sized('lmsrec_batch');
        $batch = $pointer[0];
        $batch->records = $this->records($records);
        $batch->record_count = \count($records);
        $batch->record_stride = $this->arena->stride('lmsrec_record');
        $batch->cursor_name = $this->arena->optionalText($cursor?->name, 'cursor name');
        $batch->cursor_value = $this->arena->optionalText($cursor?->value, 'cursor value');
        return $pointer;
    }

    public function request(?Request $request): ?CData
    {
        if ($request === null) {
            return null;
        }
        $pointer = $this->sized('lmsrec_request');
        $struct = $pointer[0];
        $struct->task = $request->task->value;
        $struct->top = $request->top;
        $struct->kind = $request->kind->value;
        $struct->variety = $request->variety;
        $struct->target = $this->arena->optionalText($request->target, 'target');
        $struct->flags = ($request->includeDone ? Flag::IncludeDone->value : 0)
            | ($request->requirePrerequisites ? Flag::RequirePrerequisites->value : 0);
        if ($request->asOf !== null) {
            $struct->as_of = $request->asOf;
            $struct->known = Known::AsOf->value;
        }
        $this->ids($struct, 'courses', 'course_count', $request->courses);
        $this->ids($struct, 'topics', 'topic_count', $request->topics);
        $this->ids($struct, 'interests', 'interest_count', $request->interests);
        $this->filters($struct, $request);
        return $pointer;
    }

    /** @param array<Learner> $learners */
    public function learners(array $learners): CData
    {
        $structs = $this->arena->allocate('lmsrec_learner', \count($learners));
        foreach (array_values($learners) as $index => $learner) {
            if (!$learner instanceof Learner) {
                throw new InvalidArgumentException("learner $index is not a Learner, but " . get_debug_type($learner));
            }
            $struct = $structs[$index];
            $struct->id = $this->arena->optionalText($learner->id, 'id');
            $struct->group = $this->arena->optionalText($learner->group, 'group');
            if ($learner->history !== null) {
                $struct->known = Known::History->value;
                $struct->history = $this->records($learner->history);
                $struct->history_count = \count($learner->history);
                $struct->history_stride = $this->arena->stride('lmsrec_record');
            }
            $this->filters($struct, $learner);
        }
        return $structs;
    }

    private function sized(string $type): CData
    {
        $pointer = $this->arena->allocate($type, 1);
        $pointer[0]->size = $this->arena->stride($type);
        return $pointer;
    }

    private function filters(CData $struct, Request|Learner $source): void
    {
        if ($source->allow !== null) {
            $struct->known = $struct->known | Known::Allow->value;
            $this->ids($struct, 'allow', 'allow_count', $source->allow);
        }
        $this->ids($struct, 'deny', 'deny_count', $source->deny);
    }

    /** @param array<int|string> $ids */
    private function ids(CData $struct, string $field, string $countField, array $ids): void
    {
        if ($ids !== []) {
            $struct->$field = $this->arena->texts($ids, $field);
            $struct->$countField = \count($ids);
        }
    }

    /** @param array<Record> $records */
    private function records(array $records): CData
    {
        $structs = $this->arena->allocate('lmsrec_record', \count($records));
        foreach (array_values($records) as $index => $record) {
            if (!$record instanceof Record) {
                throw new InvalidRecordException("record $index is not a Record, but " . get_debug_type($record));
            }
            try {
                $this->record($structs[$index], $record);
            } catch (InvalidArgumentException $fault) {
                throw new InvalidRecordException("record $index: {$fault->getMessage()}");
            }
        }
        return $structs;
    }

    private function record(CData $struct, Record $record): void
    {
        $known = 0;
        foreach ($record->fields as $name => $value) {
            if ($value === null) {
                continue;
            }
            if (isset(self::NUMBERS[$name])) {
                // FFI would keep the low bits without a word.
                if (isset(self::UINT32_FIELDS[$name]) && $value >> 32 !== 0) {
                    throw new InvalidArgumentException("`$name` is $value, but must be from 0 to 4294967295");
                }
                $known |= self::NUMBERS[$name]->value;
                $struct->$name = $value;
            } elseif (\is_object($value)) {
                $struct->$name = $value->value;
            } else {
                $struct->$name = $value === true ? 1 : $this->arena->text($value, $name);
            }
        }
        $struct->kind = $record->kind->value;
        $struct->known = $known;
    }
}
