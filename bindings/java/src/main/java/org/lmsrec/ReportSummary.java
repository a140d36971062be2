package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.Optional;

/** What a report shows. */
public final class ReportSummary extends JsonResult {
    ReportSummary(JsonElement json) {
        super(json);
    }

    /** The course that it describes, if there is one. */
    public Optional<String> course() {
        return optional("course").map(JsonElement::getAsString);
    }
}
