package org.lmsrec;

import com.google.gson.JsonElement;

/** How the library was built. */
public final class BuildInfo extends JsonResult {
    BuildInfo(JsonElement json) {
        super(json);
    }

    public String version() {
        return get("version").getAsString();
    }

    /** Whether it can use a GPU. */
    public boolean cuda() {
        return get("cuda").getAsBoolean();
    }

    /** The vector instructions in use. */
    public String cpu() {
        return get("cpu").getAsString();
    }

    public String sqlite() {
        return get("sqlite").getAsString();
    }

    public int cacheFormat() {
        return get("cache_format").getAsInt();
    }

    public int modelFormat() {
        return get("model_format").getAsInt();
    }
}
