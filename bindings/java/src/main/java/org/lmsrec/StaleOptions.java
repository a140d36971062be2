package org.lmsrec;

import java.time.Instant;

/** What {@link Engine#stale} is asked. Without an earlier answer, every list is stale. */
public final class StaleOptions extends Options<StaleOptions> {
    /** By default, courses. */
    public StaleOptions task(Task task) {
        return setConstant("task", task);
    }

    /** The {@link Stale#change} and {@link Stale#time} of the last answer. */
    public StaleOptions since(long change, Instant time) {
        return set("change", change).set("time", time.toEpochMilli());
    }
}
