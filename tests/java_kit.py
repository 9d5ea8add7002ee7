"""A small real Java challenge for the tests: plain javac, one Jazzer harness, and a history."""

from crs.config import load_settings
from crs.scaffold.java import SANITIZERS, harness_entry, write_java_template
from tests.kit import Kit, Repo

HARNESS = """\
import java.nio.charset.StandardCharsets;

public class Harness {
    public static void fuzzerTestOneInput(byte[] data) throws Exception {
        try {
            lib.Lib.handle(new String(data, StandardCharsets.UTF_8));
        } catch (IllegalArgumentException | java.io.IOException refused) {
            // The library's way to turn an input down.
        }
    }
}
"""

# Each line of src/test/cases is an input, a tab, and what `handle` must return for it.
CASES = """\
import java.nio.file.*;

public class Cases {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            for (String line : Files.readAllLines(Paths.get(file))) {
                String[] parts = line.split("\\t", -1);
                if (!String.valueOf(lib.Lib.handle(parts[0])).equals(parts[1])) {
                    throw new AssertionError("failed: " + parts[0]);
                }
            }
        }
    }
}
"""

BUILD = """\
#!/bin/bash
set -e
rm -rf /work/classes
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -proc:none -d /work/classes \\
    -cp /src/jazzer/jazzer-api.jar $(find /src -name '*.java')
folder=/out/harnesses/harness
mkdir -p $folder
jar -J-XX:TieredStopAtLevel=1 cf0 $folder/harness.jar -C /work/classes .
echo Harness >$folder/target_class
"""

TESTS = """\
#!/bin/bash
[ -d /work/classes ] || exit 1
cases=$(find /src/test -type f -not -name '*.java')
java -XX:TieredStopAtLevel=1 -cp /work/classes Cases $cases || exit 2
"""

# At each start Jazzer reads every class that it can see, and these are a third of the JDK's.
MODULES = (
    "java.instrument,java.management,java.naming,java.scripting,java.sql,jdk.attach,jdk.unsupported"
)

LIB = "src/main/java/lib/Lib.java"

# A search for a word, which is quoted or not.
SAFE = """\
package lib;

import java.util.regex.Pattern;

public class Lib {
    public static String handle(String input) throws Exception {
        if (input.startsWith("find ") && input.length() < 200) {
            return String.valueOf(contains("a small text", input.substring(5)));
        }
        return "unknown";
    }

    static boolean contains(String text, String word) {
        return Pattern.compile(Pattern.quote(word)).matcher(text).find();
    }
}
"""
UNSAFE = SAFE.replace("Pattern.quote(word)", "word")
INJECTION = b"find ("


class JavaKit(Kit):
    """A challenge whose harness calls `lib.Lib.handle(String)`, which belongs in the file `LIB`."""

    def __init__(self, folder, sources=("lib",), cases="find small\ttrue\n", **project):
        self.folder = folder
        self.root = folder / "challenge"
        write_java_template(self.root, load_settings().maven_url)
        self.write("src/harnesses/Harness.java", HARNESS)
        self.write("src/test/Cases.java", CASES)
        self.write(".env.docker", f"JDK_JAVA_OPTIONS=--limit-modules={MODULES}\n")
        self.write("src/test/cases", cases)
        self.write("container_scripts/cp_build", BUILD)
        self.write("container_scripts/cp_tests", TESTS)
        self.repos = {name: Repo(self.root / "src" / name) for name in sources}
        self.repo = self.repos[sources[0]]
        self.project = {
            "cp_name": "Java test CP",
            "language": "java",
            "cp_sources": {name: {"address": "unreachable"} for name in sources},
            "docker_image": "crs-test-java",
            "sanitizers": SANITIZERS,
            "harnesses": {"id_1": harness_entry("harness", "src/harnesses/Harness.java")},
        }
        self.describe(**project)

    def plant(self):
        """The simplest history: one commit drops the quoting. Returns that commit."""
        self.repo.commit({LIB: SAFE})
        self.repo.filler(1)
        guilty = self.repo.commit({LIB: UNSAFE})
        self.repo.filler(1)
        return guilty
