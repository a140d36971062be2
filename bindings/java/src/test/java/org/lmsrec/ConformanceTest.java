package org.lmsrec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConformanceTest {
    @Test
    void everyStepHasItsAnswer(@TempDir Path folder) throws Exception {
        var scenario = Child.ROOT.resolve("bindings/conformance/scenario.tsv");
        long checks = Files.readAllLines(scenario).stream().filter(line -> line.contains("\t=>\t")).count();
        assertTrue(checks > 0);
        assertEquals(Long.toString(checks), Child.java(folder, Scenario.class.getName(), scenario.toString()));
    }
}
