package org.lmsrec;

import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * What kind of list is wanted; docs/lists.md says more. A new one asks for ten courses that are open
 * now. Every filter applies before the list is cut.
 */
public final class Request {
    private int task;
    private int kind;
    private int top;
    private int flags;
    private Long asOf;
    private double variety;
    private String target;
    private List<String> courses;
    private List<String> allow;
    private List<String> deny;
    private List<String> topics;
    private List<String> interests;

    /** By default, courses. */
    public Request task(Task task) {
        this.task = task.value;
        return this;
    }

    /** By default, what comes next. A path and similar items need a {@link #target}. */
    public Request kind(ListKind kind) {
        this.kind = kind.value;
        return this;
    }

    /** The course or concept that a path leads to, or that items should be like. */
    public Request target(String id) {
        target = id;
        return this;
    }

    /** The length of each list, from 1 to 1000. A list is shorter only if fewer items qualify. */
    public Request top(int top) {
        // C would read 0 as 10.
        if (top < 1) {
            throw new LmsrecException.InvalidArgument("`top` must be at least 1, not " + top);
        }
        this.top = top;
        return this;
    }

    /** The time at which courses must be open, and to which a review looks back; by default, now. */
    public Request asOf(Instant time) {
        asOf = time.toEpochMilli();
        return this;
    }

    /** Limits concepts to these courses, each of which must be in the catalogue. Empty is no limit. */
    public Request courses(Collection<String> ids) {
        courses = List.copyOf(ids);
        return this;
    }

    /** Only these ids are offered. An empty collection allows nothing. */
    public Request allow(Collection<String> ids) {
        allow = List.copyOf(ids);
        return this;
    }

    /** These ids are not offered. */
    public Request deny(Collection<String> ids) {
        deny = List.copyOf(ids);
        return this;
    }

    /** Only courses that have one of these topics, or their concepts. Empty is no limit. */
    public Request topics(Collection<String> ids) {
        topics = List.copyOf(ids);
        return this;
    }

    /** Topics that come first for a learner without a history. */
    public Request interests(Collection<String> ids) {
        interests = List.copyOf(ids);
        return this;
    }

    /** From 0 to 1: how far a list is spread over teachers and topics. */
    public Request variety(double variety) {
        this.variety = variety;
        return this;
    }

    /** Lets what is done back in, for retakes. */
    public Request includeDone(boolean on) {
        return flag(Flag.INCLUDE_DONE, on);
    }

    /** Leaves out what has an unmet prerequisite. */
    public Request requirePrerequisites(boolean on) {
        return flag(Flag.REQUIRE_PREREQUISITES, on);
    }

    private Request flag(Flag flag, boolean on) {
        flags = on ? flags | flag.value : flags & ~flag.value;
        return this;
    }

    long write(Arena arena) {
        int known = (asOf == null ? 0 : Known.AS_OF.value) | (allow == null ? 0 : Known.ALLOW.value);
        var to = arena.sized(Abi.SIZEOF_REQUEST, Abi.REQUEST_SIZE)
                .putInt(Abi.REQUEST_TASK, task)
                .putInt(Abi.REQUEST_KNOWN, known)
                .putLong(Abi.REQUEST_TOP, top)
                .putLong(Abi.REQUEST_AS_OF, asOf == null ? 0 : asOf)
                .putInt(Abi.REQUEST_KIND, kind)
                .putInt(Abi.REQUEST_FLAGS, flags)
                .putLong(Abi.REQUEST_TARGET, arena.string(target))
                .putDouble(Abi.REQUEST_VARIETY, variety);
        arena.strings(to, Abi.REQUEST_COURSES, Abi.REQUEST_COURSE_COUNT, courses);
        arena.strings(to, Abi.REQUEST_ALLOW, Abi.REQUEST_ALLOW_COUNT, allow);
        arena.strings(to, Abi.REQUEST_DENY, Abi.REQUEST_DENY_COUNT, deny);
        arena.strings(to, Abi.REQUEST_TOPICS, Abi.REQUEST_TOPIC_COUNT, topics);
        arena.strings(to, Abi.REQUEST_INTERESTS, Abi.REQUEST_INTEREST_COUNT, interests);
        return to.address;
    }
}
