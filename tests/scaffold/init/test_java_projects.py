"""Gradle projects, JUnit's fuzz tests and generated Java harnesses."""

import subprocess
from pathlib import Path

import pytest

from crs.build.project_tests import Suite
from crs.config import load_settings
from crs.domain import HEAD, BuildSpec
from crs.errors import BadInput
from crs.fuzz.seeds import seeds_by_harness
from crs.platforms.jvm.engine import Jazzer
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.fuzz_tests import find_fuzz_tests
from crs.scaffold.init.generate_java.source import harness_source
from crs.scaffold.init.generate_java.survey import Call, api_files
from crs.scaffold.init.harnesses import find_harnesses
from crs.scaffold.init.java_systems import is_java_project
from crs.scaffold.init.make_challenge import make_challenge
from crs.scaffold.init.repository import Repository
from crs.scaffold.kept_challenge import KeptChallenge
from tests.java_kit import HARNESS, INJECTION, LIB, SAFE, UNSAFE
from tests.kit import Repo
from tests.scaffold.init.test_make_challenge import POM, fires, patched
from tests.scaffold.projects import builds_of, init

GRADLE = Path(__file__).parents[3] / ".tools/gradle/bin/gradle"
SAMPLES = Path(__file__).with_name("java")


def committed(tmp_path, files):
    repo = Repo(tmp_path / "my word")
    repo.commit(files)
    return repo


def opened(repo):
    return Repository(repo.path, repo.path.parent / "scratch")


def sample(name):
    return (SAMPLES / name).read_text()


@pytest.mark.parametrize(
    ("paths", "is_java"),
    [
        ("build.gradle.kts A.java jni/CMakeLists.txt jni/a.c jni/b.c", True),
        ("CMakeLists.txt a.c java/pom.xml java/A.java java/B.java", False),
        ("pom.xml Makefile A.java", True),
        ("pom.xml Makefile A.java a.c b.c", False),
        ("A.java", False),
    ],
)
def test_the_nearest_build_file_tells_the_language(tmp_path, paths, is_java):
    repo = committed(tmp_path, dict.fromkeys(paths.split(), ""))
    assert is_java_project(opened(repo)) is is_java


def test_what_gradle_lacks_is_named(tmp_path, monkeypatch):
    wrapper = "distributionUrl=https\\://example.invalid/gradle-99.1-bin.zip\n"
    files = {"build.gradle": "", "gradle/wrapper/gradle-wrapper.properties": wrapper}
    repo = committed(tmp_path, files)
    with pytest.raises(BadInput, match=r"^Gradle must download .* --fetch$"):
        init(repo)
    with pytest.raises(BadInput, match=r"has no pom\.xml, which maven needs"):
        init(repo, system="maven")
    monkeypatch.setenv("CRS_GRADLE_DIR", str(tmp_path))
    with pytest.raises(BadInput, match=r"CRS_GRADLE_DIR: .* has no lib/ of Gradle"):
        init(repo, fetch=True)


def test_fuzz_tests_are_found_and_named(tmp_path):
    start = "import com.code_intelligence.jazzer.junit.FuzzTest;\n"
    same = start + "class T { @FuzzTest void a(byte[] b) {} }"
    files = {
        "a/T.java": f"package a; {same}",
        "b/T.java": f"package b; {same}",
        "U.java": start
        + """class U {
            // @FuzzTest void gone(byte[] b) {}
            @Test void plain() {}
            @FuzzTest(maxDuration = "1m") void a(final FuzzedDataProvider data) {}
            @Disabled @FuzzTest void off(byte[] b) {}
            @Nested class In { @FuzzTest void a(@NotNull String s, int n) {} }
            abstract static class Base { @FuzzTest void a(byte[] b) {} }
        }""",
        "K.kt": start + "class K { @FuzzTest fun a(b: ByteArray) {} }",
        "Other.java": "import other.FuzzTest; class Other { @FuzzTest void a(byte[] b) {} }",
    }
    tests = find_fuzz_tests(opened(committed(tmp_path, files)))
    usable = {test.name: test.takes_provider for test in tests if not test.problem}
    assert usable == {"U_a": True, "U_In_a": False, "a_T_a": False, "b_T_a": False}
    problems = {test.name: test.problem for test in tests if test.problem}
    assert problems.keys() == {"K", "U_off", "U_Base_a"}
    assert "abstract" in problems["U_Base_a"]


def test_only_exported_classes_of_the_library_are_its_interface(tmp_path):
    files = {
        "core/src/main/java/module-info.java": "module m { exports p.example; }",
        "core/src/main/java/p/example/Open.java": "package p.example;",
        "core/src/main/java/p/Shut.java": "package p;",
        "core/src/test/java/p/example/Check.java": "package p.example;",
        "more/src/main/java/q/internal/Hidden.java": "package q.internal;",
        "examples/src/main/java/r/Show.java": "package r;",
    }
    assert list(api_files(opened(committed(tmp_path, files)))) == ["p/example/Open"]


def test_a_declared_exception_does_not_hide_the_faults_under_it(tmp_path):
    broad = ("{java.lang.Exception}", "{java.lang.Throwable}")
    argument = ("{java.lang.IllegalArgumentException}", "{java.lang.RuntimeException}", *broad)
    # The library has no such class at this commit.
    refusals = {broad, argument, ("{p.A}.Later", *argument[1:])}
    call = Call("p.A", "read", "byte[]", True, "{p.A}.read(data);", refusals)
    (tmp_path / "AReadFuzzer.java").write_text(harness_source(call))
    (tmp_path / "A.java").write_text("""package p; public class A {
        static Exception[] all = {new NumberFormatException(), new java.io.IOException(),
            new ArithmeticException(), new RuntimeException()};
        static void read(byte[] data) throws Exception { throw all[data[0]]; }
        public static void main(String[] args) {
            for (byte n = 0; n < all.length; n++)
                try { AReadFuzzer.fuzzerTestOneInput(new byte[] {n}); }
                catch (Throwable passed) { System.out.print(n); }
        }}""")
    script = "javac -d . *.java && java p.A"
    assert subprocess.check_output(["sh", "-c", script], cwd=tmp_path) == b"23"


def compiled_by_javac(repo, **flags):
    """Options that need no Maven."""
    (folder := repo.path.parent / "maven_repo").mkdir(exist_ok=True)
    build = "javac -g -d target/classes src/main/java/lib/*.java"
    return {"build": build, "test": ":", "extras": [folder], **flags}


@pytest.mark.slow
def test_an_uncommitted_java_harness_can_be_named(tmp_path):
    repo = committed(tmp_path, {"pom.xml": "", LIB: UNSAFE})
    (tmp_path / "Harness.java").write_text(HARNESS)
    root, _ = init(repo, **compiled_by_javac(repo, harnesses=[str(tmp_path / "Harness.java")]))
    with builds_of(root) as builds:
        assert fires(builds, HEAD, INJECTION)


@pytest.mark.slow
def test_an_earlier_harness_stays_though_it_would_not_be_chosen_now(tmp_path):
    repo = committed(tmp_path, {"pom.xml": "", LIB: UNSAFE})
    kept = {"src/fuzz/java/Harness.java": HARNESS.encode()}
    stale = {"src/fuzz/java/Stale.java": HARNESS.replace("Harness", "Stale").encode() + b"}"}
    flags = compiled_by_javac(repo, earlier=kept | stale)
    options = InitOptions(repo.path, tmp_path / "challenge", **flags)
    assert make_challenge(options, load_settings(), lambda check: None) == kept


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_gradle_project_of_two_modules_and_both_languages(tmp_path, monkeypatch):
    monkeypatch.setenv("CRS_GRADLE_DIR", str(GRADLE.resolve().parents[1]))
    library = f"lib/{LIB}"
    test = """package lib; public class LibTest { @org.junit.Test public void finds() throws
        Exception { org.junit.Assert.assertEquals("true", Lib.handle("find small")); } }"""
    build = """plugins { id 'java-library' }
        repositories { mavenCentral() }
        java { toolchain { languageVersion = JavaLanguageVersion.of(9) } }
        dependencies {
            compile project(':words')
            implementation 'org.ow2.asm:asm:9.8'
            testImplementation 'junit:junit:4.13.2'
        }"""
    uses = ('"unknown"', "words.Words.unknown() + org.objectweb.asm.Type.INT_TYPE")
    repo = committed(
        tmp_path,
        {
            "settings.gradle": "include 'lib', 'words'",
            "words/build.gradle.kts": "plugins { `java-library` }\n"
            "tasks.compileJava { options.release = 9 }",
            "words/src/main/java/words/Words.java": "package words; public class Words "
            '{ public static String unknown() { return "unknown"; } }',
            "lib/build.gradle": build,
            "lib/src/test/java/lib/LibTest.java": test,
            library: SAFE.replace(*uses),
        },
    )
    for_older_gradle = repo.git("rev-parse", "HEAD")
    repo.commit(
        {
            "lib/build.gradle": ("compile project", "api project"),
            library: UNSAFE.replace(*uses),
            "lib/src/test/java/Harness.java": HARNESS,
        }
    )
    root, told = init(repo, fetch=True)
    assert "`offline_gradle --continue test` passed" in told
    with builds_of(root) as builds:
        assert fires(builds, HEAD, INJECTION)
        fix = patched(repo, builds, {library: ("compile(word)", "compile(Pattern.quote(word))")})
        assert builds.build_incrementally(fix).ok
        assert not fires(builds, fix, INJECTION)
        assert not fires(builds, BuildSpec(source="my-word", commit=for_older_gradle), INJECTION)
        verdict = Suite(builds).judge(patched(repo, builds, {library: ("a small", "a big")}))
        assert not verdict.ok
        assert "lib.LibTest.finds" in verdict.reason


@pytest.mark.slow
def test_junit_fuzz_tests(tmp_path):
    junit = (
        "<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>",
        "<groupId>com.code-intelligence</groupId><artifactId>jazzer-junit</artifactId>"
        "<version>0.30.0</version>",
    )
    repo = committed(tmp_path, {"pom.xml": POM, LIB: SAFE.replace("a small", "a big")})
    before_jazzer = repo.git("rev-parse", "HEAD")
    resources = "src/test/resources/lib"
    repo.commit(
        {
            "pom.xml": junit,
            LIB: SAFE,
            "src/test/java/lib/LibFuzzTest.java": sample("LibFuzzTest.java"),
            f"{resources}/verb.txt": "find ",
            f"{resources}/LibFuzzTestInputs/for-all": "shared",
            f"{resources}/LibFuzzTestInputs/bytes/one": "own",
        }
    )
    root, told = init(repo, fetch=True, test="true")
    assert "is left out: @TempDir needs a JUnit extension, and none is run\n" in told
    with builds_of(root) as builds:
        keys = {h.name: key for key, h in builds.challenge.project.harnesses.items()}
        assert list(keys) == ["LibFuzzTest_bytes", "LibFuzzTest_provider", "LibFuzzTest_In_typed"]
        assert set(seeds_by_harness(builds.challenge)["id_1"]) >= {b"shared", b"own"}
        clean, failed = builds.replay(HEAD, "id_1", [b"other", b"small"])
        assert clean.clean
        assert failed.fired
        assert failed.crash.kind == "java.lang.AssertionError"
        assert failed.crash.stack[0].function == "bytes"
        assert not fires(builds, BuildSpec(source="my-word", commit=before_jazzer), b"small")
        with builds.built(HEAD) as workspace:
            assert Jazzer().screen(workspace, "id_2", [b"a", b"b"]) == [None, None]
            typed = Jazzer().screen(workspace, "id_3", [b"\0small", b"\1small"])
            assert list(map(bool, typed)) == [False, True]


@pytest.mark.slow
def test_generated_harnesses_obey_the_interface_and_can_be_committed(tmp_path):
    test = """package lib; public class PairsTest { @org.junit.Test public void reads() {
        org.junit.Assert.assertEquals(1, Pairs.parse("key=12;")); }
        @org.junit.Test public void broken() { org.junit.Assert.fail(); } }"""
    files = {"src/main/java/lib/Pairs.java": sample("Pairs.java"), "pom.xml": POM}
    repo = committed(tmp_path, files | {"src/test/java/lib/PairsTest.java": test})
    root, told = tmp_path / "challenge", []
    options = InitOptions(repo.path, root, fetch=True, generate=True)

    generated = make_challenge(options, load_settings(), told.append)

    names = {"PairsParseFuzzer", "PairsRecordsFuzzer"}
    assert set(generated) == {f"src/test/java/lib/{name}.java" for name in names}
    said = "\n".join(check.detail for check in told)
    assert "Pairs.Session.read(String) gets no harness: it succeeds on no input" in said
    assert "load" not in said
    assert "left out, as they fail with no patch: lib.PairsTest.broken" in said
    with builds_of(root) as builds:
        key = builds.challenge.project.harness_id("PairsParseFuzzer")
        assert b"key=12;" in seeds_by_harness(builds.challenge)[key]
        with builds.built(HEAD) as workspace:
            own, documented, fault = Jazzer().screen(workspace, key, [b"=", b"a=1/0;", b"a=\\"])
    assert (own, documented, bool(fault)) == (None, None, True)
    repo.commit(generated)
    assert {harness.name for harness in find_harnesses(opened(repo))} == names


@pytest.mark.slow
def test_generated_harnesses_are_made_anew_only_for_a_change_of_the_interface(tmp_path):
    path = "src/main/java/lib/Pairs.java"
    repo = committed(tmp_path, {"pom.xml": "", path: sample("Pairs.java")})
    options = InitOptions(repo.path, Path("unused"), **compiled_by_javac(repo))

    def is_made():
        told = []
        KeptChallenge(tmp_path / "kept/challenge", load_settings(), told.append).update(options)
        return any(check.name == "build" for check in told)

    assert is_made()
    repo.commit({path: ("pairs++", "pairs += 1")})
    assert not is_made()
    repo.commit(
        {
            path: (
                "value = 0;\n            else if (c < ' ') break;",
                "throw new IllegalStateException();",
            )
        }
    )
    assert is_made()
    assert "IllegalStateException" in next(tmp_path.rglob("PairsParseFuzzer.java")).read_text()
