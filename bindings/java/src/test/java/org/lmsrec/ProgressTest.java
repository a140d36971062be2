package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ProgressTest extends Site {
    @Test
    void reportsComeOnTheCallingThreadUntilTheListenerIsRemoved() {
        var reports = new ArrayList<Progress>();
        var caller = Thread.currentThread();
        engine.setProgress(progress -> Thread.currentThread() == caller && reports.add(progress));
        train();
        assertEquals(Optional.of(Stage.READING), reports.get(0).stage());
        assertEquals(12, reports.get(0).total());
        assertTrue(reports.stream().allMatch(progress -> progress.done() <= progress.total()));

        reports.clear();
        engine.setProgress(null);
        train();
        assertEquals(List.of(), reports);
    }

    @Test
    void whatAListenerThrowsCancelsAndIsRethrown() {
        var failure = new StackOverflowError();
        engine.setProgress(progress -> {
            throw failure;
        });
        assertSame(failure, assertThrows(Error.class, this::train));
        assertEquals(List.of(), engine.models(ModelAction.list()));
        engine.setProgress(null);
        assertEquals(1, train().version());
    }

    @Test
    void whatALogListenerThrowsIsRethrownOnceTheCallHasEnded() {
        var failure = new IllegalStateException();
        engine.setLog((level, message) -> {
            throw failure;
        });
        assertSame(failure, assertThrows(IllegalStateException.class, this::train));
        engine.setLog(null);
        assertEquals(2, train().version());
    }

    @Test
    void aReplacedListenerKeepsItsCall() {
        var reports = new AtomicInteger();
        engine.setProgress(progress -> {
            engine.setProgress(next -> false);
            if (reports.incrementAndGet() == 1) {
                System.gc();
            }
            return true;
        });
        assertEquals(2, engine.evaluate(new EvaluateOptions().models(List.of("popular", "markov"))).models().size());
        assertTrue(reports.get() > 1);
        assertThrows(LmsrecException.Cancelled.class, this::train);
    }

    @Test
    void cancelStopsOnlyTheRunningCalls() {
        engine.setProgress(progress -> {
            engine.cancel();
            return true;
        });
        assertThrows(LmsrecException.Cancelled.class, this::train);
        engine.setProgress(null);
        assertEquals(1, train().version());
    }
}
