package org.lmsrec;

import java.util.Collection;

/** What {@link Engine#open(EngineOptions)} opens, and where it computes. */
public final class EngineOptions extends Options<EngineOptions> {
    /** The folder, on a local disk. */
    public EngineOptions home(String folder) {
        return set("home", folder);
    }

    /** Models to load. With exported ones and no home, only {@link Engine#recommendEach} serves. */
    public EngineOptions modelFiles(Collection<String> paths) {
        return set("model_files", paths);
    }

    /** By default the GPU, if there is one, trains and makes large batches, and the CPU does the rest. */
    public EngineOptions device(Device device) {
        return setConstant("device", device);
    }

    /** The most CPU threads; by default, one for each core. */
    public EngineOptions threads(int threads) {
        return set("threads", threads);
    }
}
