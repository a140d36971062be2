package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** What a home holds. */
public final class HomeStatus extends JsonResult {
    HomeStatus(JsonElement json) {
        super(json);
    }

    public String home() {
        return get("home").getAsString();
    }

    /** As it was opened: "auto", "cpu" or "cuda". */
    public String device() {
        return get("device").getAsString();
    }

    public int threads() {
        return get("threads").getAsInt();
    }

    /** The cache's change counter. */
    public long change() {
        return get("change").getAsLong();
    }

    /** By name, such as "learners" or "enrolments". */
    public Map<String, Long> counts() {
        return mapOf(get("counts"), JsonElement::getAsLong);
    }

    /** What was stored with batches, by name. */
    public Map<String, String> cursors() {
        return mapOf(get("cursors"), JsonElement::getAsString);
    }

    /** How long events are kept. Empty if for good. */
    public OptionalLong retentionDays() {
        return optionalLong("retention_days");
    }

    /** The active ones. */
    public List<Model> models() {
        return listOf(get("models"), Model::new);
    }

    public List<Feedback> feedback() {
        return listOf(get("feedback"), Feedback::new);
    }

    /** Why a task should be trained, if it should. */
    public Optional<String> trainingDue(Task task) {
        var due = mapOf(get("training_due"), JsonElement::getAsString);
        return Optional.ofNullable(due.get(task.name().toLowerCase(Locale.ROOT)));
    }

    /** What became of the items that were shown while one model was active. */
    public static final class Feedback extends JsonResult {
        Feedback(JsonElement json) {
            super(json);
        }

        /** What was shown. Empty if it is newer than this binding. */
        public Optional<Task> task() {
            return constant(Task.values(), get("task").getAsString());
        }

        /** Empty if no model was active. */
        public OptionalLong version() {
            return optionalLong("version");
        }

        public long shown() {
            return get("shown").getAsLong();
        }

        /** How many learners saw them. */
        public long learners() {
            return get("learners").getAsLong();
        }

        public double openRate() {
            return get("open_rate").getAsDouble();
        }

        public double dismissRate() {
            return get("dismiss_rate").getAsDouble();
        }

        public double enrolRate() {
            return get("enrol_rate").getAsDouble();
        }
    }
}
