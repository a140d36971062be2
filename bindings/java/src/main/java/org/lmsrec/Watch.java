package org.lmsrec;

import java.util.function.Function;

/**
 * Carries progress from the library to the listener of the call that is running on this thread.
 *
 * <p>Every engine has the same native callback, which is never replaced or collected. It is set
 * even without a listener: a call that passed {@link Handle#enter} but reached the library only
 * after a close had cancelled the others is stopped here.
 */
final class Watch {
    private static final ThreadLocal<Watch> CURRENT = new ThreadLocal<>();

    static final C.ProgressCallback CALLBACK = (progress, user) -> CURRENT.get().goesOn(progress) ? 0 : 1;

    private final Handle handle;
    private final ProgressListener listener;
    private Throwable thrown;

    Watch(Handle handle, ProgressListener listener) {
        this.handle = handle;
        this.listener = listener;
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
        try {
            boolean wanted = thrown == null && !handle.isClosing();
            return wanted
                    && (listener == null || listener.report(new Progress(Struct.view(progress, Abi.SIZEOF_PROGRESS))))
                    && !handle.isClosing();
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
