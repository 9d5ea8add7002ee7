"""The engine on real Jazzer. Each JVM costs seconds, so most of these are slow."""

import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from crs.commit_risk.rank import rank_commits
from crs.domain import HEAD, BuildSpec, BuildVariant, Frame
from crs.errors import BrokenEnvironment
from crs.findings.minimise import minimise
from crs.fuzz.target_lines import find_target_lines
from crs.platforms.engine import FuzzRound, TargetLines
from crs.platforms.jvm import maven_central
from crs.platforms.jvm.engine import Jazzer
from crs.platforms.jvm.harness_classes import classes_of
from crs.platforms.jvm.javadoc import examples
from crs.platforms.jvm.platform import PLATFORM
from crs.scaffold.java import FAULTS, SANITIZERS, harness_entry
from crs.store.files import Blobs
from tests.java_kit import BUILD, INJECTION, LIB, UNSAFE, JavaKit
from tests.kit import parsed
from tests.platforms.until import until

SAMPLES = Path(__file__).with_name("harnesses")
WRAPPER = """\
import org.example.fuzz.*;
public class Runner {
    public static void fuzzerTestOneInput(byte[] unused) throws Exception {
        byte[] data = java.nio.file.Files.readAllBytes(
            java.nio.file.Paths.get(System.getenv("POV_FILENAME")));
        %s
    }
}
"""
TROUBLE = UNSAFE.replace(
    '        return "unknown"',
    """\
        if (input.equals("plain")) throw new IllegalStateException("no");
        if (input.equals("exit")) System.exit(0);
        while (input.equals("spin")) { }
        return "unknown\"""",
)


@pytest.fixture
def java(tmp_path):
    return JavaKit(tmp_path)


def search(kit, harness, wanted):
    """Fuzzes until it has that many kinds of crash, and gives the stock replay of each."""
    engine, found = Jazzer(), {}
    with kit.builds() as builds:
        general, targets = find_target_lines(builds.challenge, rank_commits(builds.challenge))
        corpus = Blobs(kit.folder / "corpus", "sha1")
        for _ in range(8):
            fuzz_round = FuzzRound(harness, 20, corpus=corpus, targets=[general, *targets.values()])
            with builds.built(HEAD) as workspace:
                result = engine.fuzz(workspace, fuzz_round)
            assert not result.problem
            found |= {key: inputs[0] for key, inputs in result.crashes.items()}
            if len(found) >= wanted:
                break
        return {replay.crash.kind for replay in builds.replay(HEAD, harness, [*found.values()])}


def test_a_wrapper_gives_way_to_the_class_that_it_calls(java):
    java.plant()
    java.write("container_scripts/Runner.java", WRAPPER % "Real.fuzzerTestOneInput(data);")
    entry = {"name": "x", "source": "container_scripts/Runner.java", "binary": "n/a"}
    java.describe(harnesses={"id_1": entry})
    classes = classes_of(java.open(), "id_1")
    assert classes.candidates == ("org.example.fuzz.Real", "Real", "Runner")
    assert classes.globs == ["*", "lib.*", "org.example.fuzz.*"]

    class Built:
        root = java.root

    for jar, member in (("one/a.jar", "x"), ("two/h.jar", "org/example/fuzz/Real.class")):
        for path, name in ((jar, member), (jar.replace("/", "/lib/"), "y")):
            (java.root / "out" / path).parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(java.root / "out" / path, "w") as archive:
                archive.writestr(name, "")
    assert classes.class_path(Built) == ["/out/two/h.jar", "/out/two/lib/h.jar", "/out/two"]


def test_frames_and_files_are_placed_by_package_in_any_source(tmp_path):
    java = JavaKit(tmp_path, sources=("lib", "plugins/extra"))
    java.plant()
    java.repos["plugins/extra"].commit({"Lib.java": "// Flat.\r\npackage a.b;\r\nclass Lib {}"})
    challenge = java.open()
    assert classes_of(challenge, "id_1").files == {
        "lib/Lib.java": ("lib", LIB),
        "a/b/Lib.java": ("plugins/extra", "Lib.java"),
    }
    owners = ("dependency.Lib", "a.b.Lib", "lib.Lib")
    stack = [Frame(file=f"{name.replace('.', '/')}.java", line=1, module=name) for name in owners]
    assert [place.source for place in challenge.locate(stack)] == ["plugins/extra", "lib"]


def test_every_variant_is_the_one_build(java):
    java.plant()
    with java.builds() as builds:
        assert {builds.key(BuildSpec(variant=variant)) for variant in BuildVariant} == {
            builds.key(HEAD)
        }


def test_a_missing_jdk_is_named_with_its_package(tmp_path, monkeypatch):
    assert PLATFORM.host_checks()[0].ok
    monkeypatch.setattr("crs.sandbox.bubblewrap_mounts.SYSTEM_PATH", str(tmp_path))
    jdk, _ = PLATFORM.host_checks()
    assert (jdk.ok, jdk.required) == (False, True)
    assert "default-jdk-headless" in jdk.remedy


def test_a_jar_that_is_not_the_pinned_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    pinned = f"but {maven_central.JAZZER.sha256} is pinned"
    with serving(b"something else") as url, pytest.raises(BrokenEnvironment, match=pinned):
        maven_central.fetch(maven_central.JAZZER, url)
    assert not maven_central.cached_path(maven_central.JAZZER).exists()


@contextmanager
def serving(data):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(data)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.mark.slow
def test_one_jvm_goes_on_past_findings_exceptions_and_hangs(java):
    java.repo.commit({LIB: TROUBLE})
    inputs = [INJECTION, b"plain", b"spin", b"find a", b"exit", b"find [", b"find b"]
    with java.builds() as builds, builds.built(HEAD) as workspace:
        seen = Jazzer().observe(workspace, "id_1", inputs)
        small = minimise(Jazzer(), workspace, "id_1", b"find some ( thing", 30)
    assert (seen.crashed, seen.hung) == ({0, 5}, {2, 4})
    line = TROUBLE.split("\n").index(next(x for x in TROUBLE.split("\n") if ".compile" in x)) + 1
    assert seen.lines["lib", LIB][line] == 2
    assert small == INJECTION


@pytest.mark.slow
def test_the_search_keeps_to_a_harness_s_options(java):
    checks = """\
        if (input.length() > 12 || input.chars().anyMatch(c -> c > 126)) throw new Error("never");
        if (input.equals("cut to twelv")) throw new Error("cut");
        return "unknown\""""
    java.repo.commit({LIB: UNSAFE.replace('        return "unknown"', checks)})
    java.describe(sanitizers={"id_1": "java.lang.Error"})
    seeds = [b"cut to twelve", b"\xff" * 20, b"a"]
    fuzz_round = FuzzRound("id_1", 0, seeds=seeds)
    with java.builds() as builds, builds.built(HEAD) as workspace:
        (workspace.root / "out/harness.options").write_text("[libfuzzer]\nmax_len=12\nonly_ascii=1")
        result = Jazzer().fuzz(workspace, until(lambda now, _: now.executions > 3000, fuzz_round))
    listed = [data for inputs in result.crashes.values() for data in inputs if data[:4] != b"find"]
    assert listed == [b"cut to twelv"]


@pytest.mark.slow
def test_a_round_tells_the_target_lines_that_ran_from_those_that_did_not(java):
    java.repo.commit({LIB: UNSAFE})
    lines = UNSAFE.split("\n")
    ran, unrun = (lines.index(next(x for x in lines if w in x)) + 1 for w in ("unknown", "compile"))
    target = TargetLines(1, lines={("lib", LIB): [1, ran, unrun]})
    with java.builds() as builds, builds.built(HEAD) as workspace:
        fuzz_round = FuzzRound(
            "id_1", 30, seeds=[b"a"], targets=[TargetLines(), target], mutate=False
        )
        result = Jazzer().fuzz(workspace, fuzz_round)
    assert result.reached == {("lib", LIB): {ran}}
    assert result.watched == {("lib", LIB): {ran, unrun}}


@pytest.mark.slow
def test_a_listed_exception_through_a_wrapper_with_no_jazzer_in_the_challenge(java):
    java.repo.commit({LIB: TROUBLE})
    java.write(
        "src/harnesses/Runner.java",
        WRAPPER.partition("\n")[2] % "lib.Lib.handle(new String(data));",
    )
    (java.root / "src/jazzer/jazzer.jar").unlink()
    java.describe(
        harnesses={"id_1": harness_entry("harness", "src/harnesses/Runner.java")},
        sanitizers={**SANITIZERS, "id_99": "java.lang.IllegalStateException"},
    )
    with java.builds() as builds, builds.built(HEAD) as workspace:
        one, clean, same, plain = Jazzer().screen(
            workspace, "id_1", [INJECTION, b"find a", b"find [", b"plain"]
        )
    assert clean is None
    assert one == same != plain
    assert None not in (one, plain)


@pytest.mark.slow
def test_a_sequence_runs_in_one_jvm_and_goes_on_past_refusals(java):
    code = """package lib; public class Lib { static int[] seen = new int[2]; static int count;
        public static String handle(String s) throws java.io.IOException {
            if (s.equals("x")) throw new UnsupportedOperationException();
            seen[count++] = 1; return s; } }"""
    java.repo.commit({LIB: code})
    java.describe(sanitizers={f"id_{n}": text for n, text in enumerate(FAULTS, 1)})
    with java.builds() as builds, builds.built(HEAD) as workspace:
        position, crash = Jazzer().run_sequence(workspace, "id_1", [b"1", b"x", b"1", b"1", b"1"])
    assert (position, crash.kind) == (3, "java.lang.ArrayIndexOutOfBoundsException")


@pytest.mark.slow
def test_the_search_gets_through_keywords_options_and_encodings_with_no_seed(java):
    java.repo.commit({LIB: UNSAFE})
    calling = "package lib; public class Lib { public static Object handle(String s) "
    calling += "throws Exception { return Recipes.read(s); } }"
    recipes = (SAMPLES / "Recipes.java").read_text()
    java.repo.commit({LIB: calling, "src/main/java/lib/Recipes.java": recipes})
    assert search(java, "id_1", 8) == {
        "server-side-request-forgery",
        "file-path-traversal",
        "regular-expression-injection",
        "remote-code-execution",
        "os-command-injection",
        "stack-overflow",
        "xpath-injection",
    }


@pytest.mark.slow
def test_the_search_fills_the_fields_of_a_data_provider(java):
    java.plant()
    java.write("src/harnesses/Form.java", (SAMPLES / "Form.java").read_text())
    java.write("container_scripts/cp_build", BUILD.replace("echo Harness", "echo Form"))
    java.describe(harnesses={"id_1": harness_entry("harness", "src/harnesses/Form.java")})
    assert search(java, "id_1", 1) == {"load-arbitrary-library"}


def test_examples_come_from_the_comments_near_a_commits_lines():
    code = """class A {
    /** Far away: {@code far}. */%s
    /**
     * Reads {@code ${env:{HOME}}} and <code>a &lt; b</code>, as in
     * <pre>
     * [section]
     * key = 1
     * </pre>
     */
    String read() { return "in code"; } // Also `x=1`.
}""" % ("\n" * 40)
    found = examples(parsed("A.java", code.encode()), [code.count("\n")])
    assert list(found) == [b"${env:{HOME}}", b"a < b", b"[section]\nkey = 1", b"x=1"]
