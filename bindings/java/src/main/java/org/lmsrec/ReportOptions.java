package org.lmsrec;

/** What {@link Engine#report} writes. */
public final class ReportOptions extends Options<ReportOptions> {
    /** The HTML file. Required. */
    public ReportOptions output(String path) {
        return set("output", path);
    }

    /** By default, the course in which the most learners study. */
    public ReportOptions course(String id) {
        return set("course", id);
    }
}
