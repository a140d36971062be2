package org.lmsrec;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Native memory, read and written at {@link Abi}'s offsets. A buffer spares a JNI call for each field. */
final class Struct {
    /** How much address space a view maps on each side. Mapping touches nothing, so it need not be valid. */
    private static final int REACH = 1 << 28;

    final long address;
    private final ByteBuffer buffer;
    private final int start;

    Struct(ByteBuffer buffer, int start, long address) {
        this.buffer = buffer;
        this.start = start;
        this.address = address;
    }

    static ByteBuffer map(long address, long size) {
        return new Pointer(address).getByteBuffer(0, size).order(ByteOrder.nativeOrder());
    }

    /** Memory that the library owns. What it points to is mostly near, and is then read without JNI too. */
    static Struct view(long address, long size) {
        int before = (int) Math.min(address - 1, REACH);
        return new Struct(map(address - before, before + size + REACH), before, address);
    }

    /** Copies an array that the library owns. An empty one may be NULL. */
    static <T> List<T> readArray(long address, long count, long stride, Function<Struct, T> reader) {
        if (count == 0) {
            return List.of();
        }
        var array = view(address, count * stride);
        var values = new ArrayList<T>((int) count);
        for (int index = 0; index < count; index++) {
            values.add(reader.apply(array.at(Math.toIntExact(index * stride))));
        }
        return Collections.unmodifiableList(values);
    }

    Struct at(int offset) {
        return new Struct(buffer, start + offset, address + offset);
    }

    int getInt(int field) {
        return buffer.getInt(start + field);
    }

    long getLong(int field) {
        return buffer.getLong(start + field);
    }

    double getDouble(int field) {
        return buffer.getDouble(start + field);
    }

    String getString(int field) {
        long text = getLong(field);
        long from = text - address + start;
        for (long end = from; end >= 0 && end < buffer.capacity(); end++) {
            if (buffer.get((int) end) == 0) {
                return Utf8.read(buffer, (int) from, (int) end);
            }
        }
        return Utf8.read(text);
    }

    Struct putInt(int field, int value) {
        buffer.putInt(start + field, value);
        return this;
    }

    Struct putLong(int field, long value) {
        buffer.putLong(start + field, value);
        return this;
    }

    Struct putDouble(int field, double value) {
        buffer.putDouble(start + field, value);
        return this;
    }
}
