package org.lmsrec;

import com.google.gson.JsonElement;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.List;

/**
 * One home folder, open. Any number of threads may share it.
 *
 * <p>A call that fails throws the {@link LmsrecException} of its status. Once {@link #close} has
 * begun, a new call throws {@link IllegalStateException}.
 */
public final class Engine implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Handle handle;
    private volatile ProgressListener listener;
    private volatile LogListener log;

    private interface Body<T> {
        T run(long engine, Call call);
    }

    private interface JsonFunction {
        int invoke(long engine, long options, long text, long error);
    }

    private Engine(long engine) {
        handle = new Handle(engine);
        CLEANER.register(this, handle::close);
    }

    /** Opens a home with the default options, creating it if need be. */
    public static Engine open(String home) {
        return open(new EngineOptions().home(home));
    }

    /**
     * Opens a home, or exported models without one.
     *
     * @throws UnsatisfiedLinkError if the library is missing or has another ABI, or the JVM is not 64-bit
     */
    public static Engine open(EngineOptions options) {
        var opened = Call.run(
                call -> new Engine(call.handle(C.lmsrec_engine_open(call.json(options), call.result, call.error))));
        opened.perform((engine, call) -> C.lmsrec_engine_set_progress(engine, Watch.PROGRESS, 0, call.error));
        opened.perform((engine, call) -> C.lmsrec_engine_set_log(engine, Watch.LOG, 0, call.error));
        return opened;
    }

    /** Stores records, all or none. They are on disk when this returns, and sending them again changes nothing. */
    public Written record(Collection<LmsRecord> records) {
        return store(List.copyOf(records), null, null);
    }

    /** See {@link #record(Collection)}. */
    public Written record(LmsRecord... records) {
        return record(List.of(records));
    }

    /** Also stores how far the host has read one of its sources, which {@link HomeStatus#cursors} gives back. */
    public Written record(Collection<LmsRecord> records, String cursorName, String cursorValue) {
        return store(List.copyOf(records), cursorName, cursorValue);
    }

    private Written store(List<LmsRecord> records, String cursorName, String cursorValue) {
        return use((engine, call) -> {
            var batch = call.arena.sized(Abi.SIZEOF_BATCH, Abi.BATCH_SIZE)
                    .putLong(Abi.BATCH_RECORDS, LmsRecord.write(records, call.arena))
                    .putLong(Abi.BATCH_RECORD_COUNT, records.size())
                    .putLong(Abi.BATCH_RECORD_STRIDE, Abi.SIZEOF_RECORD)
                    .putLong(Abi.BATCH_CURSOR_NAME, call.arena.string(cursorName))
                    .putLong(Abi.BATCH_CURSOR_VALUE, call.arena.string(cursorValue));
            var written = call.arena.sized(Abi.SIZEOF_WRITTEN, Abi.WRITTEN_SIZE);
            call.check(C.lmsrec_engine_record(engine, batch.address, written.address, call.error));
            return new Written(written);
        });
    }

    /** Imports files, all or none: CSV, xlsx, Moodle logs, xAPI and Caliper, plain or gzipped. */
    public ImportSummary importFiles(ImportOptions options) {
        return new ImportSummary(exchange(C::lmsrec_engine_import, options));
    }

    /** Trains the default model for courses. */
    public Model train() {
        return train(new TrainOptions());
    }

    /** Trains a model and makes it the active one. Until then the earlier one serves. */
    public Model train(TrainOptions options) {
        return new Model(exchange(C::lmsrec_engine_train, options));
    }

    /** Trains models on the earlier events and scores them on the rest. The home does not change. */
    public Evaluation evaluate(EvaluateOptions options) {
        return new Evaluation(exchange(C::lmsrec_engine_evaluate, options));
    }

    /** Searches for better settings of "auto", and stores them for later training runs. */
    public Tuning tune(TuneOptions options) {
        return new Tuning(exchange(C::lmsrec_engine_tune, options));
    }

    /** Lists or manages the home's models, and returns all that there are afterwards. */
    public List<Model> models(ModelAction action) {
        return JsonResult.listOf(exchange(C::lmsrec_engine_models, action), Model::new);
    }

    /** Makes this engine serve a model file, until it activates or loads another. The home does not change. */
    public void loadModel(String path) {
        perform((engine, call) -> C.lmsrec_engine_load_model(engine, call.arena.string(path), call.error));
    }

    /** Describes the home. */
    public HomeStatus status() {
        return new HomeStatus(
                use((engine, call) -> call.text(C.lmsrec_engine_status(engine, call.result, call.error))));
    }

    /** Says whose lists may have changed. Ask first, and then make the lists. */
    public Stale stale(StaleOptions options) {
        return new Stale(exchange(C::lmsrec_engine_stale, options));
    }

    /** Erases events, learners or teachers. No later import, batch or restore brings them back. */
    public Erased erase(EraseOptions options) {
        return new Erased(exchange(C::lmsrec_engine_erase, options));
    }

    /** Everything that the cache holds on a learner. */
    public LearnerExport exportLearner(String learner) {
        return new LearnerExport(exchange(C::lmsrec_engine_export_learner, new RawOptions().set("learner", learner)));
    }

    /** Writes the cache and the active models to one file, while other calls go on. */
    public BackupSummary backup(String path) {
        return new BackupSummary(exchange(C::lmsrec_engine_backup, new RawOptions().set("path", path)));
    }

    /** Replaces the home's records, cursors and models with a backup's. What has been erased stays erased. */
    public BackupSummary restore(String path) {
        return new BackupSummary(exchange(C::lmsrec_engine_restore, new RawOptions().set("path", path)));
    }

    /** Writes one HTML page on the models, the data and one course. It names no learner. */
    public ReportSummary report(ReportOptions options) {
        return new ReportSummary(exchange(C::lmsrec_engine_report, options));
    }

    /** A learner's ten best courses that are open now. */
    public Recommendations recommend(String learner) {
        return recommend(learner, new Request());
    }

    /** One learner's list, from their records as they are now. */
    public Recommendations recommend(String learner, Request request) {
        return use((engine, call) -> call.lists(C.lmsrec_engine_recommend(
                        engine, call.arena.string(learner), request.write(call.arena), call.result, call.error)))
                .get(0);
    }

    /** A list for each learner, in order. */
    public List<Recommendations> recommendMany(Collection<String> learners, Request request) {
        var ids = List.copyOf(learners);
        return use((engine, call) -> call.lists(C.lmsrec_engine_recommend_many(
                engine, call.arena.strings(ids), ids.size(), request.write(call.arena), call.result, call.error)));
    }

    /** Like {@link #recommendMany}, for learners who may be guests, or bring their own history, group or filters. */
    public List<Recommendations> recommendEach(Collection<Learner> learners, Request request) {
        var each = List.copyOf(learners);
        return use((engine, call) -> call.lists(C.lmsrec_engine_recommend_each(
                engine,
                Learner.write(each, call.arena),
                each.size(),
                Abi.SIZEOF_LEARNER,
                request.write(call.arena),
                call.result,
                call.error)));
    }

    /** A list for every learner in the cache, in the order of their ids. */
    public List<Recommendations> recommendAll(Request request) {
        return use((engine, call) ->
                call.lists(C.lmsrec_engine_recommend_all(engine, request.write(call.arena), call.result, call.error)));
    }

    /** Sets the listener of the calls that start from now on. Null removes it. */
    public void setProgress(ProgressListener listener) {
        use((engine, call) -> this.listener = listener);
    }

    /** Sets the log listener of the calls that start from now on. Null removes it. */
    public void setLog(LogListener log) {
        use((engine, call) -> this.log = log);
    }

    /** Makes the running long calls throw {@link LmsrecException.Cancelled} soon. It does not wait. */
    public void cancel() {
        perform((engine, call) -> C.lmsrec_engine_cancel(engine, call.error));
    }

    /**
     * Cancels the running calls, waits for them, and frees the engine. From one of its listeners it
     * returns at once, and the last call to end frees the engine. Closing again does no harm.
     */
    @Override
    public void close() {
        handle.close();
    }

    private JsonElement exchange(JsonFunction function, Options<?> options) {
        return use((engine, call) -> call.text(function.invoke(engine, call.json(options), call.result, call.error)));
    }

    /** For a function whose only output is its status. */
    private void perform(Body<Integer> body) {
        use((engine, call) -> {
            call.check(body.run(engine, call));
            return null;
        });
    }

    private <T> T use(Body<T> body) {
        long engine = handle.enter();
        try {
            return new Watch(handle, listener, log).run(call -> body.run(engine, call));
        } finally {
            handle.leave();
            // Otherwise the cleaner could cancel the last call on an engine that nothing else refers to.
            Reference.reachabilityFence(this);
        }
    }
}
