package org.lmsrec;

import com.google.gson.JsonElement;

/** How much was erased. */
public final class Erased extends JsonResult {
    Erased(JsonElement json) {
        super(json);
    }

    /** Those of whom nothing is left. */
    public long learners() {
        return get("learners").getAsLong();
    }

    public long teachers() {
        return get("teachers").getAsLong();
    }

    public long events() {
        return get("events").getAsLong();
    }

    /** Events that a limit in time spared, since they have no time. */
    public long untimedKept() {
        return get("untimed_kept").getAsLong();
    }
}
