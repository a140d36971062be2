package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Optional;

/** What a search for settings found. */
public final class Tuning extends JsonResult {
    Tuning(JsonElement json) {
        super(json);
    }

    /** What was tuned. Empty if it is newer than this binding. */
    public Optional<Task> task() {
        return constant(Task.values(), get("task").getAsString());
    }

    /** The changes to the defaults that were stored, as a JSON object. */
    public String settings() {
        return get("settings").toString();
    }

    public List<Trial> trials() {
        return listOf(get("trials"), Trial::new);
    }

    /** One set of settings, and its score. */
    public static final class Trial extends JsonResult {
        Trial(JsonElement json) {
            super(json);
        }

        /** Its changes to the defaults, as a JSON object. */
        public String settings() {
            return get("settings").toString();
        }

        public Estimate ndcg() {
            return new Estimate(get("ndcg"));
        }

        /** Over the defaults. */
        public Estimate gain() {
            return new Estimate(get("gain"));
        }

        public double seconds() {
            return get("seconds").getAsDouble();
        }
    }
}
