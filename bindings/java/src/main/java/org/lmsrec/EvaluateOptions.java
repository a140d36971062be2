package org.lmsrec;

import java.util.Collection;
import java.util.Map;

/** What {@link Engine#evaluate} measures; docs/evaluation.md has the meanings and defaults. */
public final class EvaluateOptions extends RunOptions<EvaluateOptions> {
    /** By the names of {@link TrainOptions#model}. */
    public EvaluateOptions models(Collection<String> models) {
        return set("models", models);
    }

    /** "time", "last" or "ratio". */
    public EvaluateOptions split(String split) {
        return set("split", split);
    }

    /** Holds out so many of each learner's last steps. */
    public EvaluateOptions last(int steps) {
        return set("last", steps);
    }

    /** The lengths of list to score. */
    public EvaluateOptions k(Collection<Integer> lengths) {
        return set("k", lengths);
    }

    /** Ranks each held-out item against so many others, and not against the whole catalogue. */
    public EvaluateOptions negatives(int negatives) {
        return set("negatives", negatives);
    }

    /** The most learners to score. */
    public EvaluateOptions learners(int learners) {
        return set("learners", learners);
    }

    /** Adds each list and its held-out items to the result's JSON. */
    public EvaluateOptions lists(boolean lists) {
        return set("lists", lists);
    }

    /** As in {@link TrainOptions#settings}, for each model. */
    public EvaluateOptions settings(Map<String, ?> settings) {
        return set("settings", settings);
    }
}
