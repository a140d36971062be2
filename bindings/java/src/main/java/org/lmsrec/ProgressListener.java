package org.lmsrec;

/** Follows the long calls, which are those that can be cancelled, on the thread that made the call. */
@FunctionalInterface
public interface ProgressListener {
    /**
     * Returns true to go on, or false to cancel the call. An exception cancels it too, and the call
     * then throws that exception. A listener may use or close the engine, but a call that would
     * wait for another then throws {@link LmsrecException.Busy}.
     */
    boolean report(Progress progress);
}
