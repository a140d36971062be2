package org.lmsrec;

import java.util.Optional;

/** Takes an engine's log, on the thread that made the call. */
@FunctionalInterface
public interface LogListener {
    /**
     * Takes one line of English, which holds no learner's id. The level is empty if it is newer than
     * this binding. What this throws, the call throws once it has ended, and perhaps done its work.
     */
    void log(Optional<LogLevel> level, String message);
}
