package org.lmsrec;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the library and binds {@link C} to it. Not an initialiser, so that a failure can be retried. */
final class Loader {
    /** JNA's default would also make the symbols global. */
    private static final int RTLD_NOW = 2;

    private static volatile boolean loaded;

    private Loader() {}

    static void load() {
        if (!loaded) {
            bind();
        }
    }

    private static synchronized void bind() {
        if (loaded) {
            return;
        }
        checkPointerSize(Native.POINTER_SIZE);
        var library = open(name(System.getProperty("lmsrec.library"), System.getenv("LMSREC_LIBRARY")));
        // An older library lacks symbols, and registering would name one of those instead of the cause.
        checkAbi(library.getFunction("lmsrec_abi_version").invokeInt(new Object[0]));
        Native.register(C.class, library);
        loaded = true;
    }

    static String name(String property, String variable) {
        return Stream.of(property, variable)
                .filter(name -> name != null && !name.isEmpty())
                .findFirst()
                .orElse("liblmsrec.so." + Abi.MAJOR);
    }

    static NativeLibrary open(String name) {
        try {
            return NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW));
        } catch (UnsatisfiedLinkError cause) {
            var error = new UnsatisfiedLinkError("cannot load " + name + "; install lmsrec, or name its library in"
                    + " the system property lmsrec.library or the environment variable LMSREC_LIBRARY");
            error.initCause(cause);
            throw error;
        }
    }

    static void checkPointerSize(int bytes) {
        if (bytes != Long.BYTES) {
            throw new UnsatisfiedLinkError("lmsrec needs a 64-bit JVM, and this one is " + bytes * 8 + "-bit");
        }
    }

    static void checkAbi(int version) {
        int major = version >>> 16;
        int minor = version & 0xffff;
        if (major != Abi.MAJOR || minor < Abi.MINOR) {
            throw new UnsatisfiedLinkError("the lmsrec library has ABI " + major + "." + minor + ", and this binding"
                    + " needs " + Abi.MAJOR + "." + Abi.MINOR + " or a later " + Abi.MAJOR + ".x");
        }
    }
}
