package org.lmsrec;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A result that the library gave as JSON. */
public abstract class JsonResult {
    private final JsonObject object;

    JsonResult(JsonElement object) {
        this.object = object.getAsJsonObject();
    }

    /** The whole result, with the keys that have no accessor here. */
    public final String json() {
        return object.toString();
    }

    @Override
    public final String toString() {
        return json();
    }

    final JsonElement get(String key) {
        return Objects.requireNonNull(object.get(key), key);
    }

    final Optional<JsonElement> optional(String key) {
        return Optional.ofNullable(object.get(key)).filter(value -> !value.isJsonNull());
    }

    final OptionalLong optionalLong(String key) {
        return optional(key).stream().mapToLong(JsonElement::getAsLong).findAny();
    }

    /** Empty for a name that is newer than this binding. */
    static <E extends Enum<E>> Optional<E> constant(E[] constants, String name) {
        return Stream.of(constants).filter(constant -> constant.name().equalsIgnoreCase(name)).findAny();
    }

    static <T> List<T> listOf(JsonElement array, Function<JsonElement, T> reader) {
        return array.getAsJsonArray().asList().stream().map(reader).collect(Collectors.toUnmodifiableList());
    }

    static <T> Map<String, T> mapOf(JsonElement object, Function<JsonElement, T> reader) {
        var map = new LinkedHashMap<String, T>();
        object.getAsJsonObject().asMap().forEach((key, value) -> map.put(key, reader.apply(value)));
        return Collections.unmodifiableMap(map);
    }
}
