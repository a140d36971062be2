package org.lmsrec;

import java.util.List;

/** The calls that need no engine. Without a suitable library they throw {@link UnsatisfiedLinkError}. */
public final class Lmsrec {
    private Lmsrec() {}

    /** The library's version, such as "0.1.0". */
    public static String version() {
        return Call.run(call -> Utf8.read(C.lmsrec_version()));
    }

    /** Describes the library's build, and touches no GPU. */
    public static BuildInfo buildInfo() {
        return Call.run(call -> new BuildInfo(call.text(C.lmsrec_build_info(call.result, call.error))));
    }

    /** Checks the build and the machine. In a CUDA build it starts the GPU. */
    public static List<Check> doctor() {
        return doctor(new RawOptions());
    }

    /** Also checks a home, without creating it. */
    public static List<Check> doctor(String home) {
        return doctor(new RawOptions().set("home", home));
    }

    /** Replaces the limits that all engines of this process share, for work that starts from now on. */
    public static void limitProcess(ProcessLimits limits) {
        Call.perform(call -> C.lmsrec_process_limit(call.json(limits), call.error));
    }

    /** Gives the GPU and its memory back to the system, until a call needs it again. Engines stay open. */
    public static void releaseGpu() {
        Call.perform(call -> C.lmsrec_gpu_release(call.error));
    }

    private static List<Check> doctor(RawOptions options) {
        return Call.run(call ->
                JsonResult.listOf(call.text(C.lmsrec_doctor(call.json(options), call.result, call.error)), Check::new));
    }
}
