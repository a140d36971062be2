package org.lmsrec;

import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** C strings, in both directions. */
final class Utf8 {
    private Utf8() {}

    /** Refuses what C would cut short or Java would turn into '?': either could merge two ids. */
    static String checked(String text) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point == 0 || point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                var fault = point == 0 ? "a NUL" : "an unpaired surrogate";
                throw new LmsrecException.InvalidArgument(
                        "a string has " + fault + " after \"" + text.substring(0, at) + "\"");
            }
            at += Character.charCount(point);
        }
        return text;
    }

    /** Without the final NUL. */
    static byte[] encode(String text) {
        return checked(text).getBytes(StandardCharsets.UTF_8);
    }

    static String read(long address) {
        return new Pointer(address).getString(0, "UTF-8");
    }

    static String read(ByteBuffer buffer, int from, int to) {
        if (from == to) {
            return "";
        }
        var bytes = new byte[to - from];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = buffer.get(from + at);
        }
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
