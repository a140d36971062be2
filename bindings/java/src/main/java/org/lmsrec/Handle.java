package org.lmsrec;

import java.util.ArrayList;
import java.util.List;

/**
 * Owns an {@code lmsrec_engine}, and frees it only once no call is using it and none can start. It
 * must not refer to its {@link Engine}, or the cleaner would never run.
 */
final class Handle {
    /** A thread is here once for each of its calls, since a listener may call the engine. */
    private final List<Thread> running = new ArrayList<>();

    private long engine;
    private volatile boolean closing;

    Handle(long engine) {
        this.engine = engine;
    }

    /** The pointer is valid until {@link #leave}. */
    synchronized long enter() {
        if (closing) {
            throw new IllegalStateException("the engine is closed");
        }
        running.add(Thread.currentThread());
        return engine;
    }

    synchronized void leave() {
        running.remove(Thread.currentThread());
        freeIfIdle();
    }

    boolean isClosing() {
        return closing;
    }

    synchronized void close() {
        if (!closing) {
            closing = true;
            C.lmsrec_engine_cancel(engine, 0);
            freeIfIdle();
        }
        // A listener cannot wait for its own call, nor for another whose listener may be closing too.
        if (!running.contains(Thread.currentThread())) {
            awaitFreed();
        }
    }

    private void freeIfIdle() {
        if (closing && running.isEmpty()) {
            C.lmsrec_engine_close(engine);
            engine = 0;
            notifyAll();
        }
    }

    private void awaitFreed() {
        boolean interrupted = false;
        while (engine != 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
