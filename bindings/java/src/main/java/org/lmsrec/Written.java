package org.lmsrec;

/** What a batch or an import stored. */
public final class Written {
    private final long events;
    private final long duplicates;
    private final long retracted;
    private final long catalogueRows;
    private final long change;
    private final long erased;

    Written(Struct written) {
        events = written.getLong(Abi.WRITTEN_EVENTS);
        duplicates = written.getLong(Abi.WRITTEN_DUPLICATES);
        retracted = written.getLong(Abi.WRITTEN_RETRACTED);
        catalogueRows = written.getLong(Abi.WRITTEN_CATALOGUE_ROWS);
        change = written.getLong(Abi.WRITTEN_CHANGE);
        erased = written.getLong(Abi.WRITTEN_ERASED);
    }

    Written(ImportSummary summary) {
        events = summary.get("events").getAsLong();
        duplicates = summary.get("duplicates").getAsLong();
        retracted = summary.get("retracted").getAsLong();
        catalogueRows = summary.get("catalogue_rows").getAsLong();
        change = summary.get("change").getAsLong();
        erased = summary.get("erased").getAsLong();
    }

    /** New and corrected events. */
    public long events() {
        return events;
    }

    /** Events that the cache had already. */
    public long duplicates() {
        return duplicates;
    }

    public long retracted() {
        return retracted;
    }

    public long catalogueRows() {
        return catalogueRows;
    }

    /** The cache's change counter afterwards. */
    public long change() {
        return change;
    }

    /** Records that were dropped, since they have been erased or are past the retention period. */
    public long erased() {
        return erased;
    }
}
