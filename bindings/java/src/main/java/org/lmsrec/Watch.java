package org.lmsrec;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Carries progress and log lines from the library to the listeners of the call that is running on this thread.
 *
 * <p>Every engine has the same native callbacks, which are never replaced or collected. They are set
 * even without a listener: a call that passed {@link Handle#enter} but reached the library only
 * after a close had cancelled the others is stopped here.
 */
final class Watch {
    private static final ThreadLocal<Watch> CURRENT = new ThreadLocal<>();

    static final C.ProgressCallback PROGRESS = (progress, user) -> CURRENT.get().goesOn(progress) ? 0 : 1;
    static final C.LogCallback LOG = (level, message, user) -> CURRENT.get().log(level, message);

    private final Handle handle;
    private final ProgressListener listener;
    private final LogListener log;
    private Throwable thrown;

    Watch(Handle handle, ProgressListener listener, LogListener log) {
        this.handle = handle;
        this.listener = listener;
        this.log = log;
    }

    <T> T run(Function<Call, T> body) {
        var outer = CURRENT.get();
        CURRENT.set(this);
        try {
            T result = Call.run(body);
            rethrow();
            return result;
        } catch (LmsrecException failure) {
            rethrow();
            throw failure;
        } finally {
            CURRENT.set(outer);
        }
    }

    private boolean goesOn(long progress) {
        return !handle.isClosing()
                && guarded(() ->
                        listener == null || listener.report(new Progress(Struct.view(progress, Abi.SIZEOF_PROGRESS))))
                && !handle.isClosing();
    }

    private void log(int level, long message) {
        if (log != null) {
            guarded(() -> {
                log.log(Optional.ofNullable(LogLevel.of(level, null)), Utf8.read(message));
                return true;
            });
        }
    }

    /** False once a listener has thrown. */
    private boolean guarded(BooleanSupplier listening) {
        try {
            return thrown == null && listening.getAsBoolean();
        } catch (Throwable failure) {
            // JNA would only log it, and let the call go on.
            thrown = failure;
            return false;
        }
    }

    /** The cast lets a checked exception through as it is, which other JVM languages can throw. */
    @SuppressWarnings("unchecked")
    private <E extends Throwable> void rethrow() throws E {
        if (thrown != null) {
            throw (E) thrown;
        }
    }
}
