import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.lmsrec.Engine;
import org.lmsrec.EngineOptions;
import org.lmsrec.Item;
import org.lmsrec.LmsRecord;
import org.lmsrec.Lmsrec;
import org.lmsrec.LmsrecException;
import org.lmsrec.Request;
import org.lmsrec.Task;
import org.lmsrec.TrainOptions;

/**
 * How a long-lived host, such as Sakai or OpenOlat, embeds lmsrec: one engine for the application,
 * fed from the host's event log, trained in the background, and shared by all request threads.
 *
 * <pre>java -cp 'target/*:target/lib/*' examples/Host.java HOME</pre>
 */
public class Host {
    /** Stands in for the LMS: it starts the service, sends it events and page views, and stops it. */
    public static void main(String[] args) throws InterruptedException, ExecutionException {
        if (args.length != 1) {
            System.err.println("usage: Host HOME");
            System.exit(1);
        }
        var courses = List.of("algebra", "calculus", "statistics", "physics");
        var log = new ArrayList<LmsRecord>();
        for (int learner = 0; learner < 60; learner++) {
            for (int step = 0; step <= learner % courses.size(); step++) {
                var time = Instant.parse("2025-01-06T09:00:00Z").plus(Duration.ofDays(30L * step + learner));
                log.add(LmsRecord.enrolment("learner" + learner, courses.get(step)).time(time));
            }
        }

        System.out.println(Lmsrec.buildInfo().cuda() ? "CUDA build" : "CPU build");
        var requestThreads = Executors.newFixedThreadPool(8);
        try (var service = new Service(args[0])) {
            System.out.println("recorded " + service.catchUp(log) + " events");
            var training = service.trainSoon();

            // Pages are served meanwhile, from the earlier model or from counts of the events.
            var pages = new ArrayList<Callable<List<Item>>>();
            for (int view = 0; view < 200; view++) {
                var learner = "learner" + view % 60;
                pages.add(() -> service.suggestions(learner, courses));
            }
            for (var page : requestThreads.invokeAll(pages)) {
                page.get();
            }
            System.out.println("served " + pages.size() + " pages");

            training.get();
            System.out.println("learner0: " + service.suggestions("learner0", courses));
        } finally {
            requestThreads.shutdown();
        }
    }

    /** A singleton of the host's container, which closes it at shutdown. */
    static final class Service implements AutoCloseable {
        private static final String CURSOR = "event-log";
        private static final int BATCH = 1000;

        private final Engine engine;
        private final ScheduledExecutorService trainer = Executors.newSingleThreadScheduledExecutor();

        Service(String home) {
            // No device is named, so with the CUDA build and a GPU, that does the training and the
            // large batches. Half of the cores stay free for the host's own pages.
            int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
            engine = Engine.open(new EngineOptions().home(home).threads(threads));
            trainer.scheduleWithFixedDelay(this::trainIfDue, 1, 1, TimeUnit.HOURS);
        }

        /** Records the rest of the log. The cursor is stored with each batch, so a crash loses nothing. */
        long catchUp(List<LmsRecord> log) {
            long events = 0;
            int from = Integer.parseInt(engine.status().cursors().getOrDefault(CURSOR, "0"));
            for (; from < log.size(); from += BATCH) {
                int to = Math.min(from + BATCH, log.size());
                events += engine.record(log.subList(from, to), CURSOR, Integer.toString(to)).events();
            }
            return events;
        }

        /** For any request thread. The host decides what a learner may see, and none allows nothing. */
        List<Item> suggestions(String learner, List<String> visibleCourses) {
            return engine.recommend(learner, new Request().top(3).allow(visibleCourses)).items();
        }

        Future<?> trainSoon() {
            return trainer.submit(this::trainIfDue);
        }

        private void trainIfDue() {
            try {
                if (engine.status().trainingDue(Task.COURSE).isPresent()) {
                    var model = engine.train(new TrainOptions().budget(Duration.ofMinutes(10)));
                    System.out.println("trained version " + model.version() + " on " + model.device().orElseThrow());
                }
            } catch (LmsrecException failure) {
                // The earlier model keeps serving, and an exception would end the schedule.
                System.err.println("not trained: " + failure.getMessage());
            }
        }

        @Override
        public void close() {
            trainer.shutdown();
            engine.close(); // Cancels a training run, and waits for the calls in progress.
        }
    }
}
