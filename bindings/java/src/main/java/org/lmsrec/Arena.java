package org.lmsrec;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Zeroed native memory for the arguments of one call, freed together. */
final class Arena implements AutoCloseable {
    private static final int FIRST_CHUNK = 1 << 10;
    private static final int LARGEST_CHUNK = 1 << 18;

    private final List<Long> chunks = new ArrayList<>();
    private ByteBuffer chunk;
    private long base;
    private int nextSize = FIRST_CHUNK;

    Struct struct(int size) {
        int start = reserve(size);
        return new Struct(chunk, start, base + start);
    }

    /** A struct that begins with its own size. */
    Struct sized(int size, int sizeField) {
        return struct(size).putLong(sizeField, size);
    }

    /** Null gives NULL. */
    long string(String text) {
        if (text == null) {
            return 0;
        }
        byte[] bytes = Utf8.encode(text);
        int start = reserve(bytes.length + 1L);
        int end = chunk.position();
        chunk.position(start).put(bytes).position(end);
        return base + start;
    }

    long strings(List<String> texts) {
        return array(texts, Long.BYTES, (text, slot) -> slot.putLong(0, string(text)));
    }

    /** Writes the two fields of an array of strings, unless it is null. */
    void strings(Struct owner, int pointerField, int countField, List<String> texts) {
        if (texts != null) {
            owner.putLong(pointerField, strings(texts)).putLong(countField, texts.size());
        }
    }

    <T> long array(List<T> values, int stride, BiConsumer<T, Struct> writer) {
        int start = reserve((long) values.size() * stride);
        var array = new Struct(chunk, start, base + start);
        for (int index = 0; index < values.size(); index++) {
            writer.accept(values.get(index), array.at(index * stride));
        }
        return array.address;
    }

    /** Gives an offset into the chunk, which it may first replace. */
    private int reserve(long size) {
        long aligned = (size + 7) & ~7L;
        if (aligned > Integer.MAX_VALUE) {
            throw new LmsrecException.InvalidArgument("an argument is larger than 2 GiB; split the call");
        }
        if (chunk == null || chunk.remaining() < aligned) {
            grow(Math.max(aligned, nextSize));
        }
        int start = chunk.position();
        chunk.position(start + (int) aligned);
        return start;
    }

    private void grow(long size) {
        long address = Native.malloc(size);
        if (address == 0) {
            throw new OutOfMemoryError("cannot allocate " + size + " bytes of native memory");
        }
        chunks.add(address);
        new Pointer(address).clear(size);
        chunk = Struct.map(address, size);
        base = address;
        nextSize = Math.min(nextSize * 4, LARGEST_CHUNK);
    }

    @Override
    public void close() {
        chunks.forEach(Native::free);
        chunks.clear();
    }
}
