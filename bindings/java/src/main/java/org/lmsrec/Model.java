package org.lmsrec;

import com.google.gson.JsonElement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A trained model, with the summary of its training run. */
public final class Model extends JsonResult {
    Model(JsonElement json) {
        super(json);
    }

    /** What it recommends. Empty if it is newer than this binding. */
    public Optional<Task> task() {
        return constant(Task.values(), get("task").getAsString());
    }

    public long version() {
        return get("version").getAsLong();
    }

    public boolean active() {
        return get("active").getAsBoolean();
    }

    public String path() {
        return get("path").getAsString();
    }

    public Instant trainedAt() {
        return Instant.ofEpochMilli(get("trained_at").getAsLong());
    }

    /** The model that was asked for. */
    public String model() {
        return get("model").getAsString();
    }

    /** The same or, for "auto", a baseline that did better. */
    public String serves() {
        return get("serves").getAsString();
    }

    /** What trained it. Empty if it is newer than this binding. */
    public Optional<Device> device() {
        return constant(Device.values(), get("device").getAsString());
    }

    public long learners() {
        return get("learners").getAsLong();
    }

    public long items() {
        return get("items").getAsLong();
    }

    /** Empty if nothing was held out. */
    public Optional<Validation> validation() {
        return optional("validation").map(Validation::new);
    }

    public List<String> notes() {
        return listOf(get("notes"), JsonElement::getAsString);
    }

    public double seconds() {
        return get("seconds").getAsDouble();
    }

    /** The scores on held-out items. */
    public static final class Validation extends JsonResult {
        Validation(JsonElement json) {
            super(json);
        }

        public long learners() {
            return get("learners").getAsLong();
        }

        public List<Score> scores() {
            return listOf(get("scores"), Score::new);
        }
    }

    /** The score of the model or of a baseline. */
    public static final class Score extends JsonResult {
        Score(JsonElement json) {
            super(json);
        }

        public String model() {
            return get("model").getAsString();
        }

        public Estimate ndcg() {
            return new Estimate(get("ndcg"));
        }
    }
}
