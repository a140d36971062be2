package org.lmsrec;

import java.util.Optional;

/** Where a long call is. */
public final class Progress {
    private final Stage stage;
    private final int epoch;
    private final long done;
    private final long total;

    Progress(Struct progress) {
        stage = Stage.of(progress.getInt(Abi.PROGRESS_STAGE), null);
        epoch = progress.getInt(Abi.PROGRESS_EPOCH);
        done = progress.getLong(Abi.PROGRESS_DONE);
        total = progress.getLong(Abi.PROGRESS_TOTAL);
    }

    /** Empty for a stage that is newer than this binding. */
    public Optional<Stage> stage() {
        return Optional.ofNullable(stage);
    }

    /** While training, the pass over the data, from 1. Otherwise 0. */
    public int epoch() {
        return epoch;
    }

    /** In the unit of the stage. */
    public long done() {
        return done;
    }

    public long total() {
        return total;
    }
}
