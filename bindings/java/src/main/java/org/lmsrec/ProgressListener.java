package org.lmsrec;

/** Follows imports, training runs and large batches of lists, on the thread that made the call. */
@FunctionalInterface
public interface ProgressListener {
    /**
     * Returns true to go on, or false to cancel the call. An exception cancels it too, and the call
     * then throws that exception. A listener may use or close the engine, but must not start an import.
     */
    boolean report(Progress progress);
}
