package org.lmsrec;

import com.google.gson.JsonElement;
import java.time.Instant;
import java.util.List;

/** Whose lists may have changed. */
public final class Stale extends JsonResult {
    Stale(JsonElement json) {
        super(json);
    }

    /** For the next {@link StaleOptions#since}. */
    public long change() {
        return get("change").getAsLong();
    }

    /** For the next {@link StaleOptions#since}. */
    public Instant time() {
        return Instant.ofEpochMilli(get("time").getAsLong());
    }

    public boolean all() {
        return get("all").getAsBoolean();
    }

    /** Empty if {@link #all} is true. */
    public List<String> learners() {
        return listOf(get("learners"), JsonElement::getAsString);
    }
}
