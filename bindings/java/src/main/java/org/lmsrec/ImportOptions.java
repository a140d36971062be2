package org.lmsrec;

import java.util.Collection;

/** What {@link Engine#importFiles} reads. */
public final class ImportOptions extends Options<ImportOptions> {
    /** Files, and folders whose .csv files are read. Required. */
    public ImportOptions paths(Collection<String> paths) {
        return set("paths", paths);
    }

    /** What the files hold, where a header is ambiguous. */
    public ImportOptions kind(Kind kind) {
        return setConstant("kind", kind);
    }
}
