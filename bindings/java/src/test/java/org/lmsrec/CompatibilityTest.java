package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonParser;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What no input to today's library causes. */
class CompatibilityTest {
    @Test
    void eachStatusHasItsOwnException() {
        var classes = new HashSet<Class<?>>();
        for (var status : Status.values()) {
            if (status != Status.OK) {
                var failure = LmsrecException.of(status.value, "why");
                assertEquals(status, failure.status());
                assertEquals("why", failure.getMessage());
                assertEquals(LmsrecException.class, failure.getClass().getSuperclass());
                assertTrue(classes.add(failure.getClass()));
            }
        }
        assertTrue(classes.contains(LmsrecException.Internal.class));
    }

    @Test
    void aNewStatusKeepsItsNumber() {
        var failure = LmsrecException.of(99, "why");
        assertEquals(99, failure.code());
        assertEquals(Status.INTERNAL, failure.status());
    }

    @Test
    void newConstantsAndLargerItemsAreRead() {
        try (var arena = new Arena()) {
            int stride = Abi.SIZEOF_ITEM + 24;
            long items = arena.array(List.of("a", "b"), stride, (id, item) -> {
                Stream.of(Abi.ITEM_ID, Abi.ITEM_TITLE, Abi.ITEM_COURSE,
                                Abi.ITEM_REASON_ITEM, Abi.ITEM_REASON_SUBJECT, Abi.ITEM_REASON_TEXT)
                        .forEach(field -> item.putLong(field, arena.string(id)));
                item.putLong(Abi.ITEM_REASON, 99);
            });
            var list = new Recommendations(arena.struct(Abi.SIZEOF_LIST)
                    .putLong(Abi.LIST_LEARNER, arena.string("ann"))
                    .putLong(Abi.LIST_ITEMS, items)
                    .putLong(Abi.LIST_ITEM_COUNT, 2)
                    .putLong(Abi.LIST_ITEM_STRIDE, stride)
                    .putLong(Abi.LIST_DEVICE, 99)
                    .putLong(Abi.LIST_BASIS, 99));
            assertEquals("ann: [a (a), b (b)]", list.toString());
            assertEquals(Optional.empty(), list.items().get(1).reason().code());
            assertEquals(Optional.empty(), list.device());
            assertEquals(Optional.empty(), list.basis());
            var progress = new Progress(arena.struct(Abi.SIZEOF_PROGRESS).putInt(Abi.PROGRESS_STAGE, 99));
            assertEquals(Optional.empty(), progress.stage());
        }
    }

    @Test
    void newKeysAndNamesStayInTheJson() {
        var json = "{\"task\":\"badge\",\"extra\":[null,\"<é>\"]}";
        var model = new Model(JsonParser.parseString(json));
        assertEquals(Optional.empty(), model.task());
        assertEquals(json, model.json());
    }

    @Test
    void onlyASuitableLibraryAndJvmPass() {
        int own = Abi.MAJOR << 16 | Abi.MINOR;
        assertDoesNotThrow(() -> Loader.checkAbi(own + 1));
        assertThrows(UnsatisfiedLinkError.class, () -> Loader.checkAbi(own - 1));
        assertThrows(UnsatisfiedLinkError.class, () -> Loader.checkAbi(own + (1 << 16)));
        var narrow = assertThrows(UnsatisfiedLinkError.class, () -> Loader.checkPointerSize(4));
        assertTrue(narrow.getMessage().contains("64-bit"));
    }

    @Test
    void theLibraryIsNamedByPropertyThenVariableThenSoname(@TempDir Path folder) {
        assertEquals("property", Loader.name("property", "variable"));
        assertEquals("variable", Loader.name(null, "variable"));
        assertEquals("liblmsrec.so." + Abi.MAJOR, Loader.name(null, ""));
        var missing = assertThrows(UnsatisfiedLinkError.class, () -> Loader.open(folder + "/liblmsrec.so"));
        assertTrue(missing.getMessage().contains("LMSREC_LIBRARY"));
    }
}
