package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.Optional;

/** One finding of {@link Lmsrec#doctor()}. */
public final class Check extends JsonResult {
    Check(JsonElement json) {
        super(json);
    }

    public String name() {
        return get("name").getAsString();
    }

    /** "ok", "warning" or "problem". */
    public String verdict() {
        return get("verdict").getAsString();
    }

    public String found() {
        return get("found").getAsString();
    }

    /** Empty if all is well. */
    public Optional<String> advice() {
        return optional("advice").map(JsonElement::getAsString);
    }
}
