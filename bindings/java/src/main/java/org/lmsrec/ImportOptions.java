package org.lmsrec;

import java.util.Collection;
import java.util.Map;

/** What {@link Engine#importFiles} reads. */
public final class ImportOptions extends Options<ImportOptions> {
    /** Files and folders. Required. */
    public ImportOptions paths(Collection<String> paths) {
        return set("paths", paths);
    }

    /** What the files hold, where a header is ambiguous. */
    public ImportOptions kind(Kind kind) {
        return setConstant("kind", kind);
    }

    /** Columns with their headers, such as "learner" with "Matrikel". */
    public ImportOptions map(Map<String, String> headers) {
        return set("map", headers);
    }

    /** That of files without a byte order mark, such as "windows-1252"; by default UTF-8. */
    public ImportOptions encoding(String name) {
        return set("encoding", name);
    }

    /** "dmy", "mdy" or "ymd", where a file does not settle it. */
    public ImportOptions dateOrder(String order) {
        return set("date_order", order);
    }

    /** "point" or "comma", where a file does not settle it. */
    public ImportOptions decimal(String mark) {
        return set("decimal", mark);
    }

    /** That of times that name none, such as "Europe/Berlin"; by default UTC. */
    public ImportOptions timeZone(String zone) {
        return set("time_zone", zone);
    }

    /** Stores nothing. */
    public ImportOptions dryRun(boolean dryRun) {
        return set("dry_run", dryRun);
    }

    /** Counts bad rows, and goes on. */
    public ImportOptions skipBadRows(boolean skip) {
        return set("skip_bad_rows", skip);
    }
}
