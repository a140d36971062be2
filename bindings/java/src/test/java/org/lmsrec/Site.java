package org.lmsrec;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an engine on a small home. The timeout only turns a deadlock into a failure. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Site {
    @TempDir
    Path folder;

    Engine engine;

    String home() {
        return folder.resolve("home").toString();
    }

    @BeforeEach
    void open() {
        engine = Engine.open(new EngineOptions().home(home()).device(Device.CPU).threads(2));
        engine.record(enrolments());
    }

    /** Twelve learners, who take the first two to four courses in order. */
    static List<LmsRecord> enrolments() {
        var records = new ArrayList<LmsRecord>();
        for (int learner = 0; learner < 12; learner++) {
            for (int course = 0; course < 2 + learner % 3; course++) {
                records.add(LmsRecord.enrolment("l" + learner, "c" + course).time(Instant.ofEpochSecond(course)));
            }
        }
        return records;
    }

    @AfterEach
    void close() {
        engine.close();
    }

    Model train() {
        return engine.train(new TrainOptions().model("markov"));
    }

    static List<String> ids(Recommendations list) {
        return list.items().stream().map(Item::id).collect(Collectors.toList());
    }

    static <T> Future<T> inThread(Callable<T> work) {
        var task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
