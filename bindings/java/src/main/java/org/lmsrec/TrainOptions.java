package org.lmsrec;

import java.util.Map;

/** What {@link Engine#train(TrainOptions)} trains. */
public final class TrainOptions extends RunOptions<TrainOptions> {
    /** "auto" (the default), "hhaocr", "ttrkrec", "popular", "syllabus", "markov" or "ease". */
    public TrainOptions model(String model) {
        return set("model", model);
    }

    /** Starts from scratch, even where the active model could be brought up to date. */
    public TrainOptions fresh(boolean fresh) {
        return set("fresh", fresh);
    }

    /** The model's settings, by the names in docs/auto.md. */
    public TrainOptions settings(Map<String, ?> settings) {
        return set("settings", settings);
    }
}
