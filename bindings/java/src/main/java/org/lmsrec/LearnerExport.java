package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.Optional;

/** Everything that the cache holds on a learner. {@link #json} is the document, with their events. */
public final class LearnerExport extends JsonResult {
    LearnerExport(JsonElement json) {
        super(json);
    }

    public String learner() {
        return get("learner").getAsString();
    }

    /** Whether the cache holds anything on them. */
    public boolean known() {
        return get("known").getAsBoolean();
    }

    public Optional<String> group() {
        return optional("group").map(JsonElement::getAsString);
    }
}
