package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs programs in a folder of their own, since a JVM cannot change its working folder. */
final class Child {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    static final String CLASS_PATH = System.getProperty("java.class.path");

    private Child() {}

    static Path library() {
        var name = Loader.name(System.getProperty("lmsrec.library"), System.getenv("LMSREC_LIBRARY"));
        var file = Path.of(name).toAbsolutePath();
        assertTrue(Files.exists(file), "set LMSREC_LIBRARY to the path of liblmsrec.so");
        return file;
    }

    static String java(Path folder, String... arguments) throws IOException, InterruptedException {
        var java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var start = Stream.of(java, "-XX:TieredStopAtLevel=1", "-Dfile.encoding=ISO-8859-1", "-cp", CLASS_PATH);
        return run(folder, Stream.concat(start, Stream.of(arguments)).toArray(String[]::new));
    }

    /** Gives the standard output, which must be UTF-8, of a program that must succeed. */
    static String run(Path folder, String... command) throws IOException, InterruptedException {
        var out = Files.createTempFile("lmsrec", ".out");
        var err = Files.createTempFile("lmsrec", ".err");
        var builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("LMSREC_LIBRARY", library().toString());
        var process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            int status = process.waitFor();
            assertEquals(0, status, new String(Files.readAllBytes(err), StandardCharsets.UTF_8));
            return Files.readString(out);
        } finally {
            process.destroy();
            Files.delete(out);
            Files.delete(err);
        }
    }
}
