package org.lmsrec;

import java.time.Instant;
import java.util.Collection;

/** What {@link Engine#erase} erases. */
public final class EraseOptions extends Options<EraseOptions> {
    /** All that is held on them, unless {@link #course} or {@link #before} limits it. */
    public EraseOptions learners(Collection<String> ids) {
        return set("learners", ids);
    }

    /** Takes them out of the catalogue. */
    public EraseOptions teachers(Collection<String> ids) {
        return set("teachers", ids);
    }

    /** Only the learners' events in this course and its concepts. */
    public EraseOptions course(String id) {
        return set("course", id);
    }

    /** Only the learners' events that are dated before this time. */
    public EraseOptions before(Instant time) {
        return set("before", time.toEpochMilli());
    }

    /** The events of all learners, within {@link #course} or {@link #before}. */
    public EraseOptions everyone(boolean everyone) {
        return set("everyone", everyone);
    }

    /** From now on, events are kept for this long; 0 keeps them for good. */
    public EraseOptions retentionDays(int days) {
        return set("retention_days", days);
    }
}
