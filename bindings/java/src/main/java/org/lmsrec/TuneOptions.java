package org.lmsrec;

/** How {@link Engine#tune} searches. */
public final class TuneOptions extends RunOptions<TuneOptions> {
    /** By default 20. One trial goes back to the default settings. */
    public TuneOptions trials(int trials) {
        return set("trials", trials);
    }
}
