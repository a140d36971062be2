package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ResultsTest extends Site {
    /** Calls every accessor, however deep, which fails if one reads a key that the library does not write. */
    private static <T> T readWhole(T result) throws ReflectiveOperationException {
        if (result instanceof JsonResult) {
            for (var method : result.getClass().getMethods()) {
                if (method.getDeclaringClass() == result.getClass() && method.getParameterCount() == 0) {
                    readWhole(Objects.requireNonNull(method.invoke(result)));
                }
            }
        } else if (result instanceof Optional) {
            readWhole(((Optional<?>) result).orElse(null));
        } else if (result instanceof Map) {
            readWhole(((Map<?, ?>) result).values());
        } else if (result instanceof Collection) {
            for (var element : (Collection<?>) result) {
                readWhole(element);
            }
        }
        return result;
    }

    @Test
    void theLibraryDescribesItself() throws Exception {
        assertEquals(Lmsrec.version(), readWhole(Lmsrec.buildInfo()).version());
        assertTrue(readWhole(Lmsrec.doctor(home())).size() > Lmsrec.doctor().size());
    }

    @Test
    void aStringIsReadWholeInsideAcrossOrOutsideItsStructsBuffer() {
        try (var arena = new Arena()) {
            long owner = arena.struct(Long.BYTES).address;
            long text = arena.string("zoë 课程");
            for (int mapped : new int[] {32, 12, 8}) {
                assertEquals("zoë 课程", new Struct(Struct.map(owner, mapped), 0, owner).putLong(0, text).getString(0));
            }
        }
    }

    @Test
    void anImportIsSummedUp() throws Exception {
        var file = Files.writeString(folder.resolve("e.csv"), "learner,course,colour\nann,c0,red\n").toString();
        var summary = readWhole(engine.importFiles(new ImportOptions().paths(List.of(file)).kind(Kind.ENROLMENTS)));
        assertEquals(1, summary.written().events());
        assertEquals(Optional.of(Kind.ENROLMENTS), summary.files().get(0).kind());
        assertEquals(List.of("colour"), summary.files().get(0).ignoredColumns());
    }

    @Test
    void statusFollowsRecordsAndTraining() throws Exception {
        var written = engine.record(List.of(LmsRecord.feedback("l0", Response.SHOWN).course("c2")), "log", "7");
        var before = readWhole(engine.status());
        assertEquals(written.change(), before.change());
        assertEquals(Map.of("log", "7"), before.cursors());
        assertEquals(OptionalLong.empty(), before.feedback().get(0).version());
        assertTrue(before.trainingDue(Task.COURSE).isPresent());

        var options = new TrainOptions().seed(-1).budget(Duration.ofMinutes(1)).settings(Map.of("width", 16));
        var model = readWhole(engine.train(options));
        assertEquals(Optional.of(Device.CPU), model.device());
        assertTrue(model.json().contains("\"seed\":18446744073709551615"), model.json());
        assertEquals(Optional.empty(), engine.status().trainingDue(Task.COURSE));

        var list = engine.recommend("l0");
        assertEquals(OptionalLong.of(model.version()), list.modelVersion());
        assertEquals(Optional.of(Device.CPU), list.device());
        assertTrue(list.items().get(0).score() > list.items().get(1).score());
    }

    @Test
    void evaluationsAndTuningsAreTyped() throws Exception {
        var options =
                new EvaluateOptions().models(List.of("markov")).split("last").k(List.of(3)).learners(1).lists(true);
        var ndcg = readWhole(engine.evaluate(options)).models().get(0).metrics().get("ndcg@3");
        assertEquals(1, ndcg.mean());
        assertEquals(OptionalDouble.empty(), ndcg.margin());
        assertEquals(1, readWhole(engine.tune(new TuneOptions().trials(1))).trials().size());
    }

    @Test
    void staleNamesWhoHasChanged() throws Exception {
        train();
        var first = readWhole(engine.stale(new StaleOptions().task(Task.COURSE)));
        assertTrue(first.all());
        engine.record(LmsRecord.enrolment("l0", "c2"));
        assertEquals(List.of("l0"), engine.stale(new StaleOptions().since(first.change(), first.time())).learners());
    }

    @Test
    void anErasedLearnerStaysOutOfARestoredBackup() throws Exception {
        var file = folder.resolve("backup").toString();
        assertEquals(12, readWhole(engine.backup(file)).counts().get("learners"));
        assertTrue(readWhole(engine.exportLearner("l0")).known());
        assertEquals(2, readWhole(engine.erase(new EraseOptions().learners(List.of("l0")))).events());
        assertEquals(1, readWhole(engine.restore(file)).erased().orElseThrow().learners());
        assertFalse(engine.exportLearner("l0").known());
    }

    @Test
    void aReportNamesItsCourse() throws Exception {
        var page = folder.resolve("report.html");
        var summary = engine.report(new ReportOptions().output(page.toString()).course("c1"));
        assertEquals(Optional.of("c1"), summary.course());
        assertTrue(Files.readString(page).contains("<html"));
    }

    @Test
    void everyModelActionWorks() throws Exception {
        train();
        train();
        var file = folder.resolve("exported").toString();
        assertEquals(1, active(ModelAction.rollback(Task.COURSE)));
        assertEquals(2, active(ModelAction.activate(2)));
        assertEquals(2, active(ModelAction.exportTo(Task.COURSE, file)));
        assertEquals(3, active(ModelAction.importFrom(file)));
        assertEquals(1, readWhole(engine.models(ModelAction.prune(0))).size());
    }

    private long active(ModelAction action) {
        return engine.models(action).stream().filter(Model::active).findAny().orElseThrow().version();
    }
}
