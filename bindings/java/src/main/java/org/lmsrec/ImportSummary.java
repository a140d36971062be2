package org.lmsrec;

import com.google.gson.JsonElement;
import java.util.List;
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

    /** One file. */
    public static final class Source extends JsonResult {
        Source(JsonElement json) {
            super(json);
        }

        public String path() {
            return get("path").getAsString();
        }

        /** What it held. Empty if it is newer than this binding. */
        public Optional<Kind> kind() {
            return constant(Kind.values(), get("kind").getAsString());
        }

        public long rows() {
            return get("rows").getAsLong();
        }

        public List<String> ignoredColumns() {
            return listOf(get("ignored_columns"), JsonElement::getAsString);
        }
    }
}
