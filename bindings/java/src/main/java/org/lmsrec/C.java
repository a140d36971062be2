package org.lmsrec;

import com.sun.jna.Callback;

/** The functions of lmsrec.h. A pointer or a {@code size_t} is a long, which JNA passes as it is. */
final class C {
    interface ProgressCallback extends Callback {
        int invoke(long progress, long user);
    }

    interface LogCallback extends Callback {
        void invoke(int level, long message, long user);
    }

    private C() {}

    static native long lmsrec_version();

    static native int lmsrec_build_info(long info, long error);

    static native int lmsrec_doctor(long options, long checks, long error);

    static native int lmsrec_process_limit(long options, long error);

    static native int lmsrec_gpu_release(long error);

    static native int lmsrec_engine_open(long options, long engine, long error);

    static native void lmsrec_engine_close(long engine);

    static native int lmsrec_engine_set_progress(long engine, ProgressCallback callback, long user, long error);

    static native int lmsrec_engine_set_log(long engine, LogCallback callback, long user, long error);

    static native int lmsrec_engine_cancel(long engine, long error);

    static native int lmsrec_error_status(long error);

    static native long lmsrec_error_message(long error);

    static native void lmsrec_error_free(long error);

    static native long lmsrec_text_get(long text);

    static native void lmsrec_text_free(long text);

    static native int lmsrec_engine_import(long engine, long options, long summary, long error);

    static native int lmsrec_engine_train(long engine, long options, long summary, long error);

    static native int lmsrec_engine_evaluate(long engine, long options, long report, long error);

    static native int lmsrec_engine_tune(long engine, long options, long summary, long error);

    static native int lmsrec_engine_load_model(long engine, long path, long error);

    static native int lmsrec_engine_status(long engine, long status, long error);

    static native int lmsrec_engine_models(long engine, long options, long models, long error);

    static native int lmsrec_engine_stale(long engine, long options, long stale, long error);

    static native long lmsrec_lists_count(long lists);

    static native int lmsrec_lists_get(long lists, long index, long list, long error);

    static native void lmsrec_lists_free(long lists);

    static native int lmsrec_engine_recommend(long engine, long learner, long request, long lists, long error);

    static native int lmsrec_engine_recommend_many(
            long engine, long learners, long count, long request, long lists, long error);

    static native int lmsrec_engine_recommend_each(
            long engine, long learners, long count, long stride, long request, long lists, long error);

    static native int lmsrec_engine_recommend_all(long engine, long request, long lists, long error);

    static native int lmsrec_engine_record(long engine, long batch, long written, long error);

    static native int lmsrec_engine_erase(long engine, long options, long erased, long error);

    static native int lmsrec_engine_export_learner(long engine, long options, long records, long error);

    static native int lmsrec_engine_backup(long engine, long options, long summary, long error);

    static native int lmsrec_engine_restore(long engine, long options, long summary, long error);

    static native int lmsrec_engine_report(long engine, long options, long summary, long error);
}
