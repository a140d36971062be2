package org.lmsrec;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** One call into the library: its arguments' memory, its outputs, and its failure. */
final class Call implements AutoCloseable {
    final Arena arena = new Arena();
    private final Struct outputs = arena.struct(2 * Long.BYTES);

    /** Where the library puts the handle that it makes. */
    final long result = outputs.address;

    final long error = outputs.address + Long.BYTES;

    static <T> T run(Function<Call, T> body) {
        Loader.load();
        try (var call = new Call()) {
            return body.apply(call);
        }
    }

    /** For a function whose only output is its status. */
    static void perform(ToIntFunction<Call> body) {
        run(call -> {
            call.check(body.applyAsInt(call));
            return null;
        });
    }

    long json(Options<?> options) {
        return arena.string(options.json());
    }

    void check(int status) {
        if (status == Status.OK.value) {
            return;
        }
        long failure = outputs.getLong(Long.BYTES);
        try {
            throw LmsrecException.of(C.lmsrec_error_status(failure), Utf8.read(C.lmsrec_error_message(failure)));
        } finally {
            C.lmsrec_error_free(failure);
        }
    }

    long handle(int status) {
        check(status);
        return outputs.getLong(0);
    }

    JsonElement text(int status) {
        long text = handle(status);
        try {
            return JsonParser.parseString(Utf8.read(C.lmsrec_text_get(text)));
        } finally {
            C.lmsrec_text_free(text);
        }
    }

    List<Recommendations> lists(int status) {
        long lists = handle(status);
        try {
            int count = Math.toIntExact(C.lmsrec_lists_count(lists));
            var all = new ArrayList<Recommendations>(count);
            var list = arena.struct(Abi.SIZEOF_LIST);
            for (int index = 0; index < count; index++) {
                list.putLong(Abi.LIST_SIZE, Abi.SIZEOF_LIST);
                check(C.lmsrec_lists_get(lists, index, list.address, error));
                all.add(new Recommendations(list));
            }
            return Collections.unmodifiableList(all);
        } finally {
            C.lmsrec_lists_free(lists);
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
