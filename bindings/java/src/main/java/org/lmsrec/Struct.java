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

    /** Memory that the library owns. */
    static Struct view(long address, long size) {
        return new Struct(map(address, size), 0, address);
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
        return Utf8.read(getLong(field));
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
