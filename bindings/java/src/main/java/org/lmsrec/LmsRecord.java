package org.lmsrec;

import java.time.Instant;
import java.util.List;
import java.util.Objects;

/**
 * One event or catalogue row, with the meanings of docs/records.md. A field that is not set is
 * unknown, as is a null or empty string. A number that is set to 0 is 0.
 */
public final class LmsRecord {
    private final Kind kind;
    private int known;
    private boolean retract;
    private String learner;
    private String course;
    private String concept;
    private String resource;
    private String teacher;
    private String topic;
    private String prerequisite;
    private String id;
    private String series;
    private String group;
    private String title;
    private long time;
    private long opens;
    private long closes;
    private double seconds;
    private double score;
    private double teacherSeconds;
    private int pauses;
    private int seeks;
    private int position;
    private int action;
    private int origin;
    private int outcome;
    private int level;
    private int response;
    private int status;
    private int usage;

    private LmsRecord(Kind kind) {
        this.kind = Objects.requireNonNull(kind, "kind");
    }

    /** An empty record. Each {@link Kind} names the fields that it takes. */
    public static LmsRecord of(Kind kind) {
        return new LmsRecord(kind);
    }

    /** A learner enrolled in a course, unless an {@link #action} says otherwise. */
    public static LmsRecord enrolment(String learner, String course) {
        return of(Kind.ENROLMENTS).learner(learner).course(course);
    }

    /** A sitting, which also needs a {@link #concept} or a {@link #resource}. */
    public static LmsRecord activity(String learner) {
        return of(Kind.ACTIVITY).learner(learner);
    }

    /** A score in a course, from 0 to 1. */
    public static LmsRecord assessment(String learner, String course, double score) {
        return of(Kind.ASSESSMENTS).learner(learner).course(course).score(score);
    }

    /** What became of a recommendation, which also needs a {@link #course} or a {@link #concept}. */
    public static LmsRecord feedback(String learner, Response response) {
        return of(Kind.FEEDBACK).learner(learner).response(response);
    }

    /** Removes the event of this kind and {@link #id}. It takes no other field. */
    public static LmsRecord retraction(Kind kind, String id) {
        var retraction = of(kind).id(id);
        retraction.retract = true;
        return retraction;
    }

    public LmsRecord learner(String learner) {
        this.learner = learner;
        return this;
    }

    public LmsRecord course(String course) {
        this.course = course;
        return this;
    }

    public LmsRecord concept(String concept) {
        this.concept = concept;
        return this;
    }

    public LmsRecord resource(String resource) {
        this.resource = resource;
        return this;
    }

    public LmsRecord teacher(String teacher) {
        this.teacher = teacher;
        return this;
    }

    public LmsRecord topic(String topic) {
        this.topic = topic;
        return this;
    }

    /** The column {@code requires}: the course or concept that comes first. */
    public LmsRecord prerequisite(String prerequisite) {
        this.prerequisite = prerequisite;
        return this;
    }

    /** Names an event, so that a later one of its kind can replace or retract it. */
    public LmsRecord id(String id) {
        this.id = id;
        return this;
    }

    public LmsRecord series(String series) {
        this.series = series;
        return this;
    }

    public LmsRecord group(String group) {
        this.group = group;
        return this;
    }

    public LmsRecord title(String title) {
        this.title = title;
        return this;
    }

    public LmsRecord time(Instant time) {
        this.time = time.toEpochMilli();
        return given(Known.TIME);
    }

    public LmsRecord opens(Instant opens) {
        this.opens = opens.toEpochMilli();
        return given(Known.OPENS);
    }

    public LmsRecord closes(Instant closes) {
        this.closes = closes.toEpochMilli();
        return given(Known.CLOSES);
    }

    public LmsRecord seconds(double seconds) {
        this.seconds = seconds;
        return given(Known.SECONDS);
    }

    /** From 0 to 1. */
    public LmsRecord score(double score) {
        this.score = score;
        return given(Known.SCORE);
    }

    public LmsRecord teacherSeconds(double teacherSeconds) {
        this.teacherSeconds = teacherSeconds;
        return given(Known.TEACHER_SECONDS);
    }

    public LmsRecord pauses(int pauses) {
        this.pauses = unsigned("pauses", pauses);
        return given(Known.PAUSES);
    }

    public LmsRecord seeks(int seeks) {
        this.seeks = unsigned("seeks", seeks);
        return given(Known.SEEKS);
    }

    public LmsRecord position(int position) {
        this.position = unsigned("position", position);
        return given(Known.POSITION);
    }

    public LmsRecord action(Action action) {
        this.action = action.value;
        return this;
    }

    public LmsRecord origin(Origin origin) {
        this.origin = origin.value;
        return this;
    }

    public LmsRecord outcome(Outcome outcome) {
        this.outcome = outcome.value;
        return this;
    }

    public LmsRecord level(Level level) {
        this.level = level.value;
        return this;
    }

    public LmsRecord response(Response response) {
        this.response = response.value;
        return this;
    }

    public LmsRecord status(ItemStatus status) {
        this.status = status.value;
        return this;
    }

    /** The column {@code use}. */
    public LmsRecord usage(Usage usage) {
        this.usage = usage.value;
        return this;
    }

    private LmsRecord given(Known number) {
        known |= number.value;
        return this;
    }

    /** C would read a negative number as a large one. */
    private static int unsigned(String name, int value) {
        if (value < 0) {
            throw new LmsrecException.InvalidRecord("`" + name + "` must not be negative, and is " + value);
        }
        return value;
    }

    static long write(List<LmsRecord> records, Arena arena) {
        return arena.array(records, Abi.SIZEOF_RECORD, (record, to) -> record.write(to, arena));
    }

    private void write(Struct to, Arena arena) {
        to.putInt(Abi.RECORD_KIND, kind.value);
        to.putInt(Abi.RECORD_KNOWN, known);
        to.putLong(Abi.RECORD_LEARNER, arena.string(learner));
        to.putLong(Abi.RECORD_COURSE, arena.string(course));
        to.putLong(Abi.RECORD_CONCEPT_ID, arena.string(concept));
        to.putLong(Abi.RECORD_RESOURCE, arena.string(resource));
        to.putLong(Abi.RECORD_TEACHER, arena.string(teacher));
        to.putLong(Abi.RECORD_TOPIC, arena.string(topic));
        to.putLong(Abi.RECORD_PREREQUISITE, arena.string(prerequisite));
        to.putLong(Abi.RECORD_ID, arena.string(id));
        to.putLong(Abi.RECORD_SERIES, arena.string(series));
        to.putLong(Abi.RECORD_GROUP, arena.string(group));
        to.putLong(Abi.RECORD_TITLE, arena.string(title));
        to.putLong(Abi.RECORD_TIME, time);
        to.putLong(Abi.RECORD_OPENS, opens);
        to.putLong(Abi.RECORD_CLOSES, closes);
        to.putDouble(Abi.RECORD_SECONDS, seconds);
        to.putDouble(Abi.RECORD_SCORE, score);
        to.putDouble(Abi.RECORD_TEACHER_SECONDS, teacherSeconds);
        to.putInt(Abi.RECORD_PAUSES, pauses);
        to.putInt(Abi.RECORD_SEEKS, seeks);
        to.putInt(Abi.RECORD_POSITION, position);
        to.putInt(Abi.RECORD_ACTION, action);
        to.putInt(Abi.RECORD_ORIGIN, origin);
        to.putInt(Abi.RECORD_OUTCOME, outcome);
        to.putInt(Abi.RECORD_LEVEL, level);
        to.putInt(Abi.RECORD_RESPONSE, response);
        to.putInt(Abi.RECORD_STATUS, status);
        to.putInt(Abi.RECORD_USAGE, usage);
        to.putLong(Abi.RECORD_RETRACT, retract ? 1 : 0);
    }
}
