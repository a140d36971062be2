<?php

declare(strict_types=1);

namespace Lmsrec;

/**
 * One event or catalogue row, with the meanings of docs/records.md. Null is unknown, and 0 is a value.
 * Times are milliseconds since 1970. An event's `id` lets a later one replace or retract it, and its
 * `learner` may be null only in a `Learner`'s history.
 */
final class Record
{
    /** @param array<string, int|float|string|bool|\BackedEnum|null> $fields By their names in `lmsrec_record`. */
    private function __construct(public readonly Kind $kind, public readonly array $fields)
    {
    }

    /** A learner joined, finished or left a course. */
    public static function enrolment(
        int|string|null $learner,
        int|string $course,
        ?Action $action = null,
        ?Origin $origin = null,
        ?int $time = null,
        int|string|null $id = null,
    ): self {
        return new self(Kind::Enrolments, [
            'learner' => $learner,
            'course' => $course,
            'action' => $action,
            'origin' => $origin,
            'time' => $time,
            'id' => $id,
        ]);
    }

    /** One sitting with a concept or a resource. */
    public static function activity(
        int|string|null $learner,
        int|string|null $concept = null,
        int|string|null $resource = null,
        int|string|null $course = null,
        ?Outcome $outcome = null,
        ?float $seconds = null,
        ?int $pauses = null,
        ?int $seeks = null,
        ?float $score = null,
        ?float $teacherSeconds = null,
        ?int $time = null,
        int|string|null $id = null,
    ): self {
        return new self(Kind::Activity, [
            'learner' => $learner,
            'concept_id' => $concept,
            'resource' => $resource,
            'course' => $course,
            'outcome' => $outcome,
            'seconds' => $seconds,
            'pauses' => $pauses,
            'seeks' => $seeks,
            'score' => $score,
            'teacher_seconds' => $teacherSeconds,
            'time' => $time,
            'id' => $id,
        ]);
    }

    /** A score in a course, from 0 to 1. */
    public static function assessment(
        int|string|null $learner,
        int|string $course,
        float $score,
        ?Level $level = null,
        ?int $time = null,
        int|string|null $id = null,
    ): self {
        return new self(Kind::Assessments, [
            'learner' => $learner,
            'course' => $course,
            'score' => $score,
            'level' => $level,
            'time' => $time,
            'id' => $id,
        ]);
    }

    /** What became of a recommended course or concept. */
    public static function feedback(
        int|string|null $learner,
        Response $response,
        int|string|null $course = null,
        int|string|null $concept = null,
        ?int $time = null,
        int|string|null $id = null,
    ): self {
        return new self(Kind::Feedback, [
            'learner' => $learner,
            'response' => $response,
            'course' => $course,
            'concept_id' => $concept,
            'time' => $time,
            'id' => $id,
        ]);
    }

    /** A course of the catalogue. */
    public static function course(
        int|string $course,
        ?string $title = null,
        int|string|null $series = null,
        ?ItemStatus $status = null,
        ?int $opens = null,
        ?int $closes = null,
    ): self {
        return new self(Kind::Courses, [
            'course' => $course,
            'title' => $title,
            'series' => $series,
            'status' => $status,
            'opens' => $opens,
            'closes' => $closes,
        ]);
    }

    /** A concept of the catalogue, and its place in a course. */
    public static function concept(
        int|string $concept,
        ?string $title = null,
        int|string|null $course = null,
        ?int $position = null,
        int|string|null $series = null,
        ?ItemStatus $status = null,
    ): self {
        return new self(Kind::Concepts, [
            'concept_id' => $concept,
            'title' => $title,
            'course' => $course,
            'position' => $position,
            'series' => $series,
            'status' => $status,
        ]);
    }

    /** One teacher of a course. Here and in the next three, null clears the owner's rows. */
    public static function teacher(int|string $course, int|string|null $teacher): self
    {
        return new self(Kind::Teachers, ['course' => $course, 'teacher' => $teacher]);
    }

    /** One topic of a course. */
    public static function topic(int|string $course, int|string|null $topic): self
    {
        return new self(Kind::Topics, ['course' => $course, 'topic' => $topic]);
    }

    /** A resource that teaches a concept. */
    public static function resource(int|string $resource, int|string|null $concept): self
    {
        return new self(Kind::Resources, ['resource' => $resource, 'concept_id' => $concept]);
    }

    /** What comes before a course, or before a concept. */
    public static function prerequisite(
        int|string|null $requires,
        int|string|null $course = null,
        int|string|null $concept = null,
    ): self {
        return new self(Kind::Prerequisites, [
            'prerequisite' => $requires,
            'course' => $course,
            'concept_id' => $concept,
        ]);
    }

    /** A learner's group, and what their records may be used for. */
    public static function learner(
        int|string $learner,
        int|string|null $group = null,
        ?Usage $usage = null,
    ): self {
        return new self(Kind::Learners, ['learner' => $learner, 'group' => $group, 'usage' => $usage]);
    }

    /** Removes the event of this kind and id. */
    public static function retraction(Kind $kind, int|string $id): self
    {
        return new self($kind, ['id' => $id, 'retract' => true]);
    }
}
