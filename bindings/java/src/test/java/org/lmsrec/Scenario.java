package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Runs scenario.tsv in the working folder, and prints how many answers it checked. See docs/new-binding.md. */
final class Scenario {
    private static final Set<String> WHOLE_ANSWERS = Set.of("record", "recommend", "many", "each", "all");

    private final List<LmsRecord> records = new ArrayList<>();
    private final List<Learner> learners = new ArrayList<>();
    private Engine engine;
    private LmsrecException nested;
    private String logged = "";

    public static void main(String[] args) throws IOException {
        var scenario = new Scenario();
        int checks = 0;
        for (var line : Files.readAllLines(Path.of(args[0]))) {
            if (!line.isEmpty() && !line.startsWith("#")) {
                scenario.check(line);
                checks += line.contains("\t=>\t") ? 1 : 0;
            }
        }
        scenario.engine.close();
        System.out.print(checks);
    }

    private void check(String line) throws IOException {
        var sides = line.split("\t=>\t");
        var cells = List.of(sides[0].split("\t"));
        var wanted = (sides.length > 1 ? sides[1] : "OK").split("\t");
        var part = wanted.length > 1 ? wanted[1] : "";
        var status = Status.OK;
        String answer;
        try {
            answer = step(cells.get(0), cells.subList(1, cells.size())).toString();
        } catch (LmsrecException failure) {
            status = failure.status();
            answer = failure.getMessage();
        }
        boolean whole = status == Status.OK && WHOLE_ANSWERS.contains(cells.get(0));
        assertEquals(wanted[0], status.name(), line + "\n" + answer);
        assertTrue(whole ? answer.equals(part) : answer.contains(part), line + "\n" + answer);
    }

    private Object step(String verb, List<String> cells) throws IOException {
        var first = cells.isEmpty() ? null : cells.get(0);
        switch (verb) {
            case "file":
                return write(first, cells.get(1));
            case "open":
                var opened = Engine.open(Cells.fill(new EngineOptions(), first));
                Optional.ofNullable(engine).ifPresent(Engine::close);
                engine = opened;
                return "";
            case "add":
                return records.add(record(Cells.fields(cells)));
            case "record":
                return store(Cells.fields(cells));
            case "who":
                return learners.add(learner(Cells.fields(cells)));
            case "load_model":
                engine.loadModel(first);
                return "";
            case "progress":
                engine.setProgress(
                        Map.<String, ProgressListener>of("cancel", progress -> false, "train", this::nest).get(first));
                return "";
            case "log":
                engine.setLog(first.equals("none") ? null : this::note);
                return "";
            case "logged":
                return logged;
            case "process_limit":
                Lmsrec.limitProcess(Cells.fill(new ProcessLimits(), first));
                return "";
            case "gpu_release":
                Lmsrec.releaseGpu();
                return "";
            case "nested":
                throw nested;
            default:
                return WHOLE_ANSWERS.contains(verb)
                        ? lists(verb, Cells.fields(cells)).stream().map(Scenario::show).collect(Collectors.joining())
                        : withJson(verb, first);
        }
    }

    private Object withJson(String verb, String json) {
        switch (verb) {
            case "build_info":
                return Lmsrec.buildInfo();
            case "doctor":
                return Lmsrec.doctor(key(json, "home"));
            case "status":
                return engine.status();
            case "import":
                return engine.importFiles(Cells.fill(new ImportOptions(), json));
            case "train":
                return engine.train(Cells.fill(new TrainOptions(), json));
            case "evaluate":
                return engine.evaluate(Cells.fill(new EvaluateOptions(), json));
            case "tune":
                return engine.tune(Cells.fill(new TuneOptions(), json));
            case "models":
                return engine.models(Cells.fill(ModelAction.named(key(json, "action")), json));
            case "stale":
                return engine.stale(Cells.fill(new StaleOptions(), json));
            case "erase":
                return engine.erase(Cells.fill(new EraseOptions(), json));
            case "export_learner":
                return engine.exportLearner(key(json, "learner"));
            case "backup":
                return engine.backup(key(json, "path"));
            case "restore":
                return engine.restore(key(json, "path"));
            case "report":
                return engine.report(Cells.fill(new ReportOptions(), json));
            default:
                throw new AssertionError("unknown verb " + verb);
        }
    }

    private static String key(String json, String key) {
        return JsonParser.parseString(json).getAsJsonObject().get(key).getAsString();
    }

    /** A URI is the one way to name a non-ASCII file in the C locale. */
    private static Path write(String name, String hex) throws IOException {
        var escaped = URLEncoder.encode(name, StandardCharsets.UTF_8).replace("%2F", "/").replace("+", "%20");
        var path = Path.of(URI.create(Path.of("").toUri() + escaped));
        var bytes = new byte[hex.length() / 2];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) Integer.parseInt(hex, 2 * at, 2 * at + 2, 16);
        }
        Files.createDirectories(path.getParent());
        return Files.write(path, bytes);
    }

    private void note(Optional<LogLevel> level, String message) {
        logged = level.orElseThrow().value + " " + message;
    }

    private boolean nest(Progress progress) {
        nested = assertThrows(LmsrecException.class, engine::train);
        return true;
    }

    private static <T> List<T> drain(List<T> pending) {
        var taken = List.copyOf(pending);
        pending.clear();
        return taken;
    }

    private static LmsRecord record(Map<String, String> fields) {
        var kind = Cells.constant(Kind.class, fields.remove("kind"));
        return fields.containsKey("retract")
                ? LmsRecord.retraction(kind, fields.get("id"))
                : Cells.fill(LmsRecord.of(kind), fields);
    }

    private String store(Map<String, String> fields) {
        var written = engine.record(drain(records), fields.get("cursor_name"), fields.get("cursor_value"));
        return written.events() + " " + written.duplicates() + " "
                + written.retracted() + " " + written.catalogueRows() + " " + written.erased();
    }

    private Learner learner(Map<String, String> fields) {
        var learner = fields.containsKey("id") ? Learner.of(fields.remove("id")) : Learner.guest();
        if (fields.remove("history") != null) {
            learner.history(drain(records));
        }
        return Cells.fill(learner, fields);
    }

    private List<Recommendations> lists(String verb, Map<String, String> fields) {
        var who = fields.remove(verb.equals("many") ? "learners" : "learner");
        int flags = Optional.ofNullable(fields.remove("flags")).map(Integer::parseInt).orElse(0);
        var request = Cells.fill(new Request(), fields)
                .includeDone((flags & 1) != 0)
                .requirePrerequisites((flags & 2) != 0);
        switch (verb) {
            case "many":
                return engine.recommendMany(Cells.array(who), request);
            case "each":
                return engine.recommendEach(drain(learners), request);
            case "all":
                return engine.recommendAll(request);
            default:
                return List.of(engine.recommend(who, request));
        }
    }

    private static String show(Recommendations list) {
        var text = new StringBuilder(
                "[" + list.learner() + "|" + list.basis().orElseThrow().value + "|" + list.modelVersion().orElse(0));
        for (var item : list.items()) {
            var reason = item.reason();
            text.append("; ").append(String.join("|", item.id(), item.title(), item.course(),
                    String.join(",", item.resources()), Integer.toString(reason.code().orElseThrow().value),
                    reason.item(), reason.subject(), reason.text()));
        }
        return text + "]";
    }
}
