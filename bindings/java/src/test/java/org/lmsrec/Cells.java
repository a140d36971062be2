package org.lmsrec;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.lang.reflect.Method;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives a scenario step's arguments to the public setters of the same names. */
final class Cells {
    private static final Gson GSON = new GsonBuilder()
            .registerTypeHierarchyAdapter(Enum.class, (JsonDeserializer<?>) (json, type, context) ->
                    constant((Class<?>) type, json.getAsString()))
            .registerTypeAdapter(Instant.class, (JsonDeserializer<?>) (json, type, context) ->
                    Instant.ofEpochMilli(json.getAsLong()))
            .create();

    private Cells() {}

    static Map<String, String> fields(List<String> cells) {
        var fields = new HashMap<String, String>();
        cells.stream().map(cell -> cell.split("=", 2)).forEach(pair -> fields.put(pair[0], pair[1]));
        return fields;
    }

    static List<String> array(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(","));
    }

    /** By number or by name. The header counts each of these enums from 1, in order. */
    static <T> T constant(Class<T> type, String text) {
        var all = type.getEnumConstants();
        return text.matches("\\d+")
                ? all[Integer.parseInt(text) - 1]
                : Stream.of(all).filter(constant -> constant.toString().equalsIgnoreCase(text)).findAny().orElseThrow();
    }

    static <T> T fill(T builder, Map<String, String> fields) {
        fields.forEach((name, text) -> {
            var setter = setter(builder, name.replace("concept_id", "concept")).orElseThrow();
            boolean isArray = setter.getParameterTypes()[0] == Collection.class;
            invoke(builder, setter, GSON.toJsonTree(isArray ? array(text) : text));
        });
        return builder;
    }

    static <T extends Options<T>> T fill(T options, String json) {
        JsonParser.parseString(json).getAsJsonObject().asMap().forEach((key, value) ->
                setter(options, key).ifPresentOrElse(
                        setter -> invoke(options, setter, value), () -> options.set(key, value)));
        return options;
    }

    private static Optional<Method> setter(Object builder, String name) {
        return Stream.of(builder.getClass().getMethods())
                .filter(method -> method.getName().equalsIgnoreCase(name.replace("_", "")))
                .filter(method -> method.getParameterCount() == 1)
                .findAny();
    }

    private static void invoke(Object builder, Method setter, JsonElement value) {
        try {
            Object argument = GSON.fromJson(value, setter.getGenericParameterTypes()[0]);
            setter.invoke(builder, argument);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(setter.toString(), failure);
        }
    }
}
