package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How well models did on held-out events; docs/evaluation.md defines the metrics. */
public final class Evaluation extends JsonResult {
    Evaluation(JsonElement json) {
        super(json);
    }

    /** What was recommended. Empty if it is newer than this binding. */
    public Optional<Task> task() {
        return constant(Task.values(), get("task").getAsString());
    }

    public String split() {
        return get("split").getAsString();
    }

    public long learners() {
        return get("learners").getAsLong();
    }

    public long items() {
        return get("items").getAsLong();
    }

    public List<Scores> models() {
        return listOf(get("models"), Scores::new);
    }

    /** One model's results. */
    public static final class Scores extends JsonResult {
        Scores(JsonElement json) {
            super(json);
        }

        public String model() {
            return get("model").getAsString();
        }

        public double seconds() {
            return get("seconds").getAsDouble();
        }

        public List<String> notes() {
            return listOf(get("notes"), JsonElement::getAsString);
        }

        /** By name, such as "ndcg@10". */
        public Map<String, Estimate> metrics() {
            return mapOf(get("metrics"), Estimate::new);
        }

        /** By the length of list, such as "10". */
        public Map<String, Double> coverage() {
            return mapOf(get("coverage"), JsonElement::getAsDouble);
        }
    }
}
