package org.lmsrec;

import java.math.BigInteger;
import java.time.Duration;

/**
 * What training, evaluating and tuning have in common.
 *
 * @param <T> the class itself, so that setters chain
 */
public abstract class RunOptions<T extends RunOptions<T>> extends Options<T> {
    RunOptions() {}

    /** By default, courses. */
    public final T task(Task task) {
        return setConstant("task", task);
    }

    /** By default 0. It is read as unsigned, so any long will do. */
    public final T seed(long seed) {
        return set("seed", new BigInteger(Long.toUnsignedString(seed)));
    }

    /** How long the run should take at most; in an evaluation, that of each model. */
    public final T budget(Duration budget) {
        return set("budget", budget.getSeconds() + budget.getNano() / 1e9);
    }
}
