package org.lmsrec;

/** What all engines of a process share. What is not set has no limit. */
public final class ProcessLimits extends Options<ProcessLimits> {
    /** All engines then share one pool of that many, whatever their own {@link EngineOptions#threads}. */
    public ProcessLimits threads(int threads) {
        return set("threads", threads);
    }

    /** The memory of all training runs together. */
    public ProcessLimits memoryMb(int megabytes) {
        return set("memory_mb", megabytes);
    }

    /** The runs of training, evaluating or tuning at one time. Further ones wait. */
    public ProcessLimits trainings(int runs) {
        return set("trainings", runs);
    }
}
