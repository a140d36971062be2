package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    private static final Path EXAMPLES = Path.of("examples").toAbsolutePath();

    @TempDir
    Path folder;

    private static String source(String name) {
        return EXAMPLES.resolve(name + ".java").toString();
    }

    @Test
    void examplesAndBenchmarkCompileWithoutWarnings() {
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null,
                "--release", "11", "-Xlint:all", "-Werror", "-cp", Child.CLASS_PATH, "-d", folder.toString(),
                source("Lists"), source("Host"), source("Readme"), "bench/Bench.java");
        assertEquals(0, status);
    }

    @Test
    void listsPrintsWhatTheCExampleDoes() throws Exception {
        var csv = new StringBuilder("learner,course\n");
        for (int learner = 0; learner < 20; learner++) {
            for (int course = 0; course < 3; course++) {
                csv.append("zoë").append(learner).append(",课程🎓").append((learner + course) % 7).append('\n');
            }
        }
        Files.writeString(Files.createDirectory(folder.resolve("data")).resolve("enrolments.csv"), csv);
        var library = Files.copy(Child.library(), folder.resolve("liblmsrec.so." + Abi.MAJOR));
        Child.run(folder, "cc", Child.ROOT + "/bindings/c/example.c", "-I" + Child.ROOT + "/include",
                library.toString(), "-Wl,-rpath," + folder, "-o", "example");

        var wanted = Child.run(folder, folder + "/example", "c-home", "data");
        assertEquals(1 + 20 * 4, wanted.lines().count());
        assertEquals(wanted, Child.java(folder, source("Lists"), "java-home", "data"));
        assertEquals(wanted, Child.java(folder, source("Lists"), "c-home"));
    }

    @Test
    void hostRecordsTrainsAndServes() throws Exception {
        var said = Child.java(folder, source("Host"), "home");
        for (var part : List.of("150 events", "200 pages", "trained version 1", "learner0: [calculus")) {
            assertTrue(said.contains(part), said);
        }
    }

    @Test
    void readmeRunsAndIsWhatTheReadmeShows() throws Exception {
        assertEquals("calculus: Often follows algebra\n", Child.java(folder, source("Readme")));
        var block = Pattern.compile("^```java\n(.*?)^```$", Pattern.DOTALL | Pattern.MULTILINE)
                .matcher(Files.readString(Child.ROOT.resolve("README.md")));
        assertEquals(Files.readString(Path.of(source("Readme"))), block.find() ? block.group(1) : "no block");
    }
}
