package org.lmsrec;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Times one list and one batch of records through the binding, and through bare calls on structs that
 * were built beforehand. It records into HOME, so give it a copy.
 *
 * <pre>
 * javac -cp 'target/*:target/lib/*' -d target/bench bench/Bench.java
 * java -cp 'target/bench:target/*:target/lib/*' org.lmsrec.Bench HOME LEARNER...
 * </pre>
 */
final class Bench {
    private static final int LISTS = 10_000;
    private static final int BATCHES = 11;
    private static final int BATCH = 10_000;

    private final Engine engine;
    private final Call call;
    private final long bare;

    private Bench(Engine engine, Call call, long bare) {
        this.engine = engine;
        this.call = call;
        this.bare = bare;
    }

    public static void main(String[] args) {
        if (args.length < 2) {
            System.err.println("usage: Bench HOME LEARNER...");
            System.exit(1);
        }
        var options = new EngineOptions().home(args[0]);
        try (var engine = Engine.open(options); var call = new Call()) {
            long bare = call.handle(C.lmsrec_engine_open(call.json(options), call.result, call.error));
            var bench = new Bench(engine, call, bare);
            bench.lists(List.of(args).subList(1, args.length));
            bench.records();
            C.lmsrec_engine_close(bare);
        }
    }

    private void lists(List<String> learners) {
        var request = new Request();
        long built = request.write(call.arena);
        long[] ids = learners.stream().mapToLong(call.arena::string).toArray();
        double[] nanos = medians(
                LISTS,
                round -> () -> C.lmsrec_lists_free(call.handle(
                        C.lmsrec_engine_recommend(bare, ids[round % ids.length], built, call.result, call.error))),
                round -> () -> engine.recommend(learners.get(round % ids.length), request));
        System.out.printf(Locale.ROOT, "one list: C %.1f us, Java %.1f us, ratio %.3f%n",
                nanos[0] / 1e3, nanos[1] / 1e3, nanos[1] / nanos[0]);
    }

    private void records() {
        var courses = engine.recommendEach(List.of(Learner.guest()), new Request().top(100)).get(0).items();
        double[] nanos = medians(
                BATCHES,
                round -> {
                    long batch = call.arena.sized(Abi.SIZEOF_BATCH, Abi.BATCH_SIZE)
                            .putLong(Abi.BATCH_RECORDS, LmsRecord.write(newEnrolments(courses), call.arena))
                            .putLong(Abi.BATCH_RECORD_COUNT, BATCH)
                            .putLong(Abi.BATCH_RECORD_STRIDE, Abi.SIZEOF_RECORD)
                            .address;
                    return () -> call.check(C.lmsrec_engine_record(bare, batch, 0, call.error));
                },
                round -> () -> engine.record(newEnrolments(courses)));
        System.out.printf(Locale.ROOT, "records a second: C %.0f, Java %.0f, ratio %.3f%n",
                BATCH * 1e9 / nanos[0], BATCH * 1e9 / nanos[1], nanos[0] / nanos[1]);
    }

    /** Ten for each of a thousand new learners, so that none is a duplicate. */
    private static List<LmsRecord> newEnrolments(List<Item> courses) {
        var now = Instant.now();
        var records = new ArrayList<LmsRecord>(BATCH);
        var prefix = "bench-" + System.nanoTime() + "-";
        for (int index = 0; index < BATCH; index++) {
            var course = courses.get(index % courses.size()).id();
            records.add(LmsRecord.enrolment(prefix + index / 10, course).time(now.plusMillis(index)));
        }
        return records;
    }

    /**
     * Each side prepares a round's work untimed. The sides take turns to go first, so that both meet
     * the same noise and caches, and as many rounds go before as a warm-up.
     */
    private static double[] medians(int rounds, IntFunction<Runnable> c, IntFunction<Runnable> java) {
        long[][] nanos = new long[2][rounds];
        for (int round = 0; round < 2 * rounds; round++) {
            for (int turn = 0; turn < 2; turn++) {
                int side = (round + turn) % 2;
                var work = (side == 0 ? c : java).apply(round);
                long start = System.nanoTime();
                work.run();
                nanos[side][round % rounds] = System.nanoTime() - start;
            }
        }
        return Stream.of(nanos).mapToDouble(side -> Arrays.stream(side).sorted().toArray()[rounds / 2]).toArray();
    }
}
