package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What an import read and stored. */
public final class ImportSummary extends JsonResult {
    ImportSummary(JsonElement json) {
        super(json);
    }

    public List<Source> files() {
        return listOf(get("files"), Source::new);
    }

    public Written written() {
        return new Written(this);
    }

    /** Whether nothing was stored, and the counts say what would have been. */
    public boolean dryRun() {
        return get("dry_run").getAsBoolean();
    }

    /** One file. */
    public static final class Source extends JsonResult {
        Source(JsonElement json) {
            super(json);
        }

        public String path() {
            return get("path").getAsString();
        }

        /** Such as "csv" or "moodle-log". */
        public String format() {
            return get("format").getAsString();
        }

        /** What it held. Empty if that is not one kind, or is newer than this binding. */
        public Optional<Kind> kind() {
            return optional("kind").flatMap(name -> constant(Kind.values(), name.getAsString()));
        }

        public long rows() {
            return get("rows").getAsLong();
        }

        public long stored() {
            return get("stored").getAsLong();
        }

        public long duplicates() {
            return get("duplicates").getAsLong();
        }

        /** Counts of rows, by reason. */
        public Map<String, Long> skipped() {
            return mapOf(get("skipped"), JsonElement::getAsLong);
        }

        /** What is wrong with rows that were skipped as bad. */
        public List<String> badRows() {
            return listOf(get("bad_rows"), JsonElement::getAsString);
        }

        public Map<String, String> renamedColumns() {
            return mapOf(get("renamed_columns"), JsonElement::getAsString);
        }

        public List<String> ignoredColumns() {
            return listOf(get("ignored_columns"), JsonElement::getAsString);
        }
    }
}
