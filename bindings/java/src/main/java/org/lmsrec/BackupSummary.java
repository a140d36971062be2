package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.Map;
import java.util.Optional;

/** What a backup holds, or a restore brought back. */
public final class BackupSummary extends JsonResult {
    BackupSummary(JsonElement json) {
        super(json);
    }

    /** As {@link HomeStatus#counts}. */
    public Map<String, Long> counts() {
        return mapOf(get("counts"), JsonElement::getAsLong);
    }

    public long models() {
        return get("models").getAsLong();
    }

    /** What a restore left out, since it had been erased. Empty for a backup. */
    public Optional<Erased> erased() {
        return optional("erased").map(Erased::new);
    }
}
