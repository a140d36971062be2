package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ArgumentsTest extends Site {
    @Test
    void stringsThatCWouldChangeAreRefused() {
        for (var bad : List.of("a\0b", "a\ud83c", "\udf93a", "\udf93\ud83c")) {
            List<Executable> calls = List.of(
                    () -> engine.recommend(bad),
                    () -> engine.recommend("l0", new Request().deny(List.of(bad))),
                    () -> engine.record(LmsRecord.enrolment("new", "c0"), LmsRecord.enrolment("new", bad)),
                    () -> engine.loadModel(bad),
                    () -> Engine.open(home() + bad),
                    () -> new ImportOptions().paths(List.of(bad)),
                    () -> new TrainOptions().settings(Map.of(bad, 1)));
            calls.forEach(call -> assertThrows(LmsrecException.InvalidArgument.class, call));
        }
        assertEquals(12, engine.status().counts().get("learners"));
    }

    @Test
    void nullIsAnException() {
        assertThrows(LmsrecException.InvalidArgument.class, () -> engine.recommend(null));
        assertThrows(NullPointerException.class, () -> engine.recommend("l0", null));
        assertThrows(NullPointerException.class, () -> engine.recommendMany(Arrays.asList("l0", null), new Request()));
        assertEquals(2, engine.recommend("l0").items().size());
    }

    @Test
    void zeroIsNotUnknown() {
        var unknown = LmsRecord.of(Kind.ASSESSMENTS).learner("l0").course("c0");
        assertThrows(LmsrecException.InvalidRecord.class, () -> engine.record(unknown));
        assertEquals(1, engine.record(LmsRecord.assessment("l0", "c0", 0)).events());

        engine.record(LmsRecord.of(Kind.COURSES).course("c2").closes(Instant.ofEpochSecond(1)));
        assertEquals(List.of("c3"), ids(engine.recommend("l0")));
        assertEquals(List.of("c2", "c3"), ids(engine.recommend("l0", new Request().asOf(Instant.EPOCH))));

        assertThrows(LmsrecException.InvalidArgument.class, () -> new Request().top(0));
        assertThrows(LmsrecException.InvalidRecord.class, () -> LmsRecord.activity("l0").pauses(-1));
    }

    @Test
    void emptyIsNotAbsent() {
        assertEquals(List.of(), ids(engine.recommend("l0", new Request().allow(List.of()))));
        var learners =
                List.of(Learner.of("l0"), Learner.of("l0").allow(List.of()), Learner.of("l0").history(List.of()));
        var sizes = engine.recommendEach(learners, new Request()).stream().map(list -> list.items().size());
        assertEquals(List.of(2, 0, 4), sizes.collect(Collectors.toList()));
        assertEquals(List.of(), engine.recommendMany(List.of(), new Request()));
        assertEquals(0, engine.record().events());
    }

    @Test
    void aBatchMaySpanManyChunksOfMemory() {
        var learners = new ArrayList<String>();
        var records = new ArrayList<LmsRecord>();
        for (int index = 0; index < 3000; index++) {
            learners.add("é".repeat(index % 300) + index);
            records.add(LmsRecord.enrolment(learners.get(index), "c0"));
        }
        assertEquals(3000, engine.record(records).events());
        var lists = engine.recommendMany(learners, new Request().allow(List.of("c0", "c1")));
        assertEquals(learners, lists.stream().map(Recommendations::learner).collect(Collectors.toList()));
        lists.forEach(list -> assertEquals(List.of("c1"), ids(list)));
    }
}
