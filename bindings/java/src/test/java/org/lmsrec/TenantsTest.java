package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A host with a home for each tenant. The timeout only turns a wait that never ends into a failure. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TenantsTest {
    private static final int TENANTS = 200;
    private static final int CALLERS = 4;

    private final List<Engine> engines = Collections.synchronizedList(new ArrayList<>());
    private final AtomicLong mostThreads = new AtomicLong();
    /** The engine of each report from a run that is not waiting. Runs that overlap interleave here. */
    private final List<Engine> reporters = Collections.synchronizedList(new ArrayList<>());
    private final CompletableFuture<Void> contested = new CompletableFuture<>();

    private interface Reader {
        String read(Path entry) throws IOException;
    }

    @AfterEach
    void restore() {
        engines.forEach(Engine::close);
        Lmsrec.limitProcess(new ProcessLimits());
    }

    @Test
    void twoHundredEnginesKeepToTheProcessLimitsAndLeaveNothingBehind(@TempDir Path folder) throws Exception {
        var homes = folder.toRealPath().toString();
        awaitNoThreads();
        Lmsrec.limitProcess(new ProcessLimits().threads(2).trainings(1));
        atOnce(IntStream.range(0, TENANTS).boxed().collect(Collectors.toList()), tenant -> open(homes, tenant));
        atOnce(engines, engine -> engine.record(Site.enrolments()));
        atOnce(engines, this::trainAndServe);
        atOnce(Collections.nCopies(10 * CALLERS, engines.get(0)), this::serve);

        assertEquals(2, mostThreads.get());
        assertEquals(TENANTS, turns(), "each run has one turn, and no other run reports during it");
        assertFalse(heldUnder(homes).isEmpty());

        atOnce(engines, Engine::close);
        assertEquals(List.of(), heldUnder(homes));
        awaitNoThreads();
    }

    /** Without the limit, each of these numbers of threads would have a pool. */
    private void open(String homes, int tenant) {
        var options = new EngineOptions().home(homes + "/" + tenant).device(Device.CPU).threads(1 + tenant % 8);
        engines.add(Engine.open(options));
    }

    private void trainAndServe(Engine engine) {
        engine.setProgress(progress -> follow(engine, progress));
        engine.train(new TrainOptions().model("markov"));
        engine.setProgress(null);
        serve(engine);
    }

    /** The first run pauses until another has come to wait for it, or has wrongly started beside it. */
    private boolean follow(Engine engine, Progress progress) {
        countThreads();
        boolean waiting = progress.stage().equals(Optional.of(Stage.WAITING));
        if (!waiting) {
            reporters.add(engine);
        }
        if (waiting || reporters.get(0) != engine) {
            contested.complete(null);
        }
        contested.join();
        return true;
    }

    private void serve(Engine engine) {
        assertEquals(List.of("c2", "c3"), Site.ids(engine.recommend("l0")));
        assertEquals(12, engine.recommendAll(new Request()).size());
        countThreads();
    }

    private long turns() {
        return IntStream.range(0, reporters.size())
                .filter(at -> at == 0 || reporters.get(at) != reporters.get(at - 1))
                .count();
    }

    private static <T> void atOnce(List<T> targets, Consumer<T> work) throws Exception {
        var callers = Executors.newFixedThreadPool(CALLERS);
        try {
            var tasks = targets.stream().map(target -> Executors.callable(() -> work.accept(target)));
            for (var task : callers.invokeAll(tasks.collect(Collectors.toList()))) {
                task.get();
            }
        } finally {
            callers.shutdownNow();
        }
    }

    private void countThreads() {
        mostThreads.accumulateAndGet(threads(), Math::max);
    }

    /** A thread that has been told to end stays in /proc until it has run once more. */
    private static void awaitNoThreads() throws InterruptedException {
        while (threads() > 0) {
            Thread.sleep(10);
        }
    }

    private static long threads() {
        var names = readEach("/proc/self/task", task -> Files.readString(task.resolve("comm")));
        return names.stream().filter(name -> name.startsWith("lmsrec-")).count();
    }

    /** Descriptors and mappings. */
    private static List<String> heldUnder(String homes) throws IOException {
        var held = readEach("/proc/self/fd", descriptor -> Files.readSymbolicLink(descriptor).toString());
        held.addAll(Files.readAllLines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1));
        held.removeIf(line -> !line.contains(homes));
        return held;
    }

    private static List<String> readEach(String folder, Reader reader) {
        var texts = new ArrayList<String>();
        for (var name : new File(folder).list()) {
            try {
                texts.add(reader.read(Path.of(folder, name)));
            } catch (IOException gone) {
                // It has ended or been closed since the folder was listed.
            }
        }
        return texts;
    }
}
