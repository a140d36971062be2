package org.lmsrec;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * The options of a call that takes JSON. What is not set keeps the library's default.
 *
 * @param <T> the class itself, so that setters chain
 */
public abstract class Options<T extends Options<T>> {
    private static final Gson GSON = new GsonBuilder().serializeNulls().create();

    private final Map<String, Object> values = new LinkedHashMap<>();

    Options() {}

    /**
     * Sets an option by its JSON key, such as one that is newer than this binding. The value is a
     * string, number, boolean, list or map.
     */
    @SuppressWarnings("unchecked")
    public final T set(String key, Object value) {
        values.put(Utf8.checked(key), checked(GSON.toJsonTree(Objects.requireNonNull(value, key))));
        return (T) this;
    }

    final T setConstant(String key, Enum<?> constant) {
        return set(key, constant.name().toLowerCase(Locale.ROOT));
    }

    /** What the library is given. */
    public final String json() {
        return GSON.toJson(values);
    }

    /** JSON would escape a NUL, and so hide it from the check of the whole text. */
    private static JsonElement checked(JsonElement value) {
        if (value.isJsonArray()) {
            value.getAsJsonArray().forEach(Options::checked);
        } else if (value.isJsonObject()) {
            for (var entry : value.getAsJsonObject().entrySet()) {
                Utf8.checked(entry.getKey());
                checked(entry.getValue());
            }
        } else if (value.isJsonPrimitive()) {
            Utf8.checked(value.getAsString());
        }
        return value;
    }
}
