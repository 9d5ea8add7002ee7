package lib;

import static org.junit.jupiter.api.Assertions.*;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.*;
import com.code_intelligence.jazzer.mutation.annotation.NotNull;
import java.util.Scanner;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.io.TempDir;

class LibFuzzTest {
    private static String verb;
    private String prefix;
    private int runs;

    @BeforeAll
    static void readVerb() {
        verb = new Scanner(LibFuzzTest.class.getResourceAsStream("verb.txt")).nextLine();
    }

    @BeforeEach
    void takeVerb() {
        prefix = verb;
    }

    @FuzzTest
    void bytes(byte[] data) throws Exception {
        assertNotEquals("true", Lib.handle(prefix + new String(data)));
    }

    @FuzzTest(lifecycle = Lifecycle.PER_EXECUTION)
    void provider(FuzzedDataProvider data) throws Exception {
        assertEquals(0, runs++);
        Lib.handle(prefix.concat(data.consumeRemainingAsString()));
    }

    @Nested
    class In {
        @FuzzTest
        void typed(boolean check, @NotNull String word) throws Exception {
            assertFalse(check && Lib.handle(prefix + word).equals("true"));
        }
    }

    static class WithFolder {
        @TempDir java.nio.file.Path folder;

        @FuzzTest
        void file(byte[] data) {
            folder.resolve("input");
        }
    }
}
