package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class LifetimeTest extends Site {
    private boolean isOpen() {
        try {
            engine.status();
            return true;
        } catch (IllegalStateException closed) {
            return false;
        }
    }

    /** SQLite removes its write-ahead log when the last connection closes. */
    private boolean isFreed() {
        return !Files.exists(Path.of(home(), "cache.sqlite-wal"));
    }

    private static void assertCancelled(Future<?> call) {
        assertInstanceOf(LmsrecException.Cancelled.class, assertThrows(ExecutionException.class, call::get).getCause());
    }

    @Test
    void callsThrowAfterCloseAndResultsLast() {
        var list = engine.recommend("l0");
        assertFalse(isFreed());
        engine.close();
        engine.close();
        assertTrue(isFreed());
        assertEquals(List.of("c2", "c3"), ids(list));
        List<Executable> calls = List.of(engine::status, engine::cancel, engine::train, engine::record,
                () -> engine.recommend("l0"), () -> engine.setProgress(null), () -> engine.loadModel("m"));
        calls.forEach(call -> assertThrows(IllegalStateException.class, call));
    }

    @Test
    void callsThatRaceWithCloseSucceedOrThrow() throws Exception {
        var wanted = ids(engine.recommend("l0"));
        for (int round = 0; round < 20; round++) {
            var served = new CountDownLatch(40);
            var readers = new ArrayList<Future<?>>();
            for (int thread = 0; thread < 4; thread++) {
                readers.add(inThread(() -> assertThrows(IllegalStateException.class, () -> {
                    while (true) {
                        served.countDown();
                        assertEquals(wanted, ids(engine.recommend("l0")));
                    }
                })));
            }
            served.await();
            var otherClose = inThread(Executors.callable(engine::close));
            engine.close();
            assertTrue(isFreed());
            otherClose.get();
            for (var reader : readers) {
                reader.get();
            }
            engine = Engine.open(home());
        }
    }

    @Test
    void closeCancelsARunningCallAndWaitsThroughAnInterrupt() throws Exception {
        var started = new CountDownLatch(1);
        engine.setProgress(progress -> {
            started.countDown();
            while (isOpen()) {
                Thread.yield();
            }
            assertFalse(isFreed());
            return true;
        });
        var training = inThread(this::train);
        started.await();
        Thread.currentThread().interrupt();
        engine.close();
        assertTrue(Thread.interrupted());
        assertTrue(isFreed());
        assertCancelled(training);
    }

    @Test
    void twoListenersMayCloseAtOnce() {
        var both = new Phaser(2);
        engine.setProgress(progress -> {
            both.arriveAndAwaitAdvance();
            engine.close();
            assertFalse(isOpen() || isFreed());
            return true;
        });
        var calls = List.of(inThread(this::train), inThread(() -> engine.evaluate(new EvaluateOptions())));
        calls.forEach(LifetimeTest::assertCancelled);
        assertTrue(isFreed());
    }

    @Test
    void aForgottenEngineIsFreedEvenIfItsListenerRefersToIt() throws Exception {
        engine.close();
        var forgotten = openAndForget();
        while (!isFreed()) {
            System.gc();
            Thread.sleep(10);
        }
        assertNull(forgotten.get());
    }

    private Reference<Engine> openAndForget() {
        var own = Engine.open(home());
        own.setProgress(progress -> own.status().change() > 0);
        own.status();
        assertFalse(isFreed());
        return new WeakReference<>(own);
    }
}
