package org.lmsrec;

import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** One learner of {@link Engine#recommendEach}. */
public final class Learner {
    private final String id;
    private String group;
    private List<LmsRecord> history;
    private List<String> allow;
    private List<String> deny;

    private Learner(String id) {
        this.id = id;
    }

    /** A learner whose records are in the cache, unless they bring a {@link #history}. */
    public static Learner of(String id) {
        return new Learner(Objects.requireNonNull(id, "id"));
    }

    /** Somebody without an id. */
    public static Learner guest() {
        return new Learner(null);
    }

    /** Stands in for their group in the cache. */
    public Learner group(String group) {
        this.group = group;
        return this;
    }

    /** Events that stand in for all of theirs in the cache, even if there are none. They are not stored. */
    public Learner history(Collection<LmsRecord> events) {
        history = List.copyOf(events);
        return this;
    }

    /** Like {@link Request#allow}, which applies too. */
    public Learner allow(Collection<String> ids) {
        allow = List.copyOf(ids);
        return this;
    }

    /** Like {@link Request#deny}, which applies too. */
    public Learner deny(Collection<String> ids) {
        deny = List.copyOf(ids);
        return this;
    }

    static long write(List<Learner> learners, Arena arena) {
        return arena.array(learners, Abi.SIZEOF_LEARNER, (learner, to) -> learner.write(to, arena));
    }

    private void write(Struct to, Arena arena) {
        // Read once, so that the count fits the array even if another thread sets a history.
        var events = history;
        int known = (events == null ? 0 : Known.HISTORY.value) | (allow == null ? 0 : Known.ALLOW.value);
        to.putLong(Abi.LEARNER_ID, arena.string(id))
                .putLong(Abi.LEARNER_GROUP, arena.string(group))
                .putLong(Abi.LEARNER_HISTORY_STRIDE, Abi.SIZEOF_RECORD)
                .putLong(Abi.LEARNER_KNOWN, known);
        if (events != null) {
            to.putLong(Abi.LEARNER_HISTORY, LmsRecord.write(events, arena))
                    .putLong(Abi.LEARNER_HISTORY_COUNT, events.size());
        }
        arena.strings(to, Abi.LEARNER_ALLOW, Abi.LEARNER_ALLOW_COUNT, allow);
        arena.strings(to, Abi.LEARNER_DENY, Abi.LEARNER_DENY_COUNT, deny);
    }
}
