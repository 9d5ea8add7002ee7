"""Challenges that `crs init` has made, built and run for real."""

import zipfile

import pytest

from crs.build.project_tests import Suite
from crs.domain import HEAD, BuildSpec, BuildVariant, CommitRanking, Patch
from crs.errors import BadInput
from crs.fuzz.dictionary import make_dictionary
from crs.fuzz.seeds import find_seeds
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.options import input_limits
from tests.kit import Repo, crs, read_report, snapshot
from tests.scaffold.projects import (
    CODE,
    FUZZING,
    HARNESS,
    OVERFLOW,
    SYSTEMS,
    builds_of,
    init,
    plant,
    project,
)


def patched(repo, builds, files):
    """The build spec with these changes as a patch."""
    repo.commit(files)
    diff = repo.git("diff", "HEAD~", "HEAD") + "\n"
    repo.git("reset", "--hard", "HEAD~")
    return BuildSpec(patches=(Patch(source=next(iter(builds.challenge.sources)), diff=diff),))


def fires(builds, spec, data=OVERFLOW):
    (replay,) = builds.replay(spec, "id_1", [data])
    assert replay.fired or replay.clean, replay.reason
    return replay.fired


def test_a_make_project_at_each_revision_and_with_patches(tmp_path):
    repo = Repo(tmp_path / "my word")
    first = repo.commit(CODE | SYSTEMS["Make"])
    guilty = plant(repo)
    repo.commit(FUZZING | {"fuzz/word_fuzzer.options": "[libfuzzer]\r\nmax_len = 64  # bytes\r\n"})
    repo.git("checkout", "--detach")
    (repo.path / "src/word.c").write_text("unfinished")
    hook = repo.path / ".git/hooks/post-checkout"
    hook.write_text(f"#!/bin/sh\ntouch '{tmp_path}/hooked'\n")
    hook.chmod(0o755)
    before = snapshot(repo.path)

    root, told = init(repo)

    assert snapshot(repo.path) == before
    assert not (tmp_path / "hooked").exists()
    assert "uncommitted changes are left out (src/word.c)" in told
    assert "HEAD is detached" in told
    assert "check` passed" in told
    script = (root / "container_scripts/cp_build").read_text()
    assert script.endswith("word_fuzzer fuzz/word_fuzzer.c fuzz/support.c -Iinclude -Igen\n")
    repo.git("reset", "--hard")
    with builds_of(root) as builds:
        (replay,) = builds.replay(HEAD, "id_1", [OVERFLOW])
        assert "stack-buffer-overflow" in builds.challenge.project.sanitizers[replay.sanitizers[0]]
        assert builds.challenge.locate(replay.crash.stack)[0].path == "src/word.c"
        with builds.built(HEAD) as workspace:
            assert input_limits(workspace, "id_1") == [
                "-timeout=5",
                "-max_len=64",
                "-rss_limit_mb=2560",
            ]
        assert not fires(builds, BuildSpec(source="my-word", commit=first))
        assert fires(builds, BuildSpec(source="my-word", commit=guilty))
        muted = {
            "fuzz/word_fuzzer.c": ("word_sum(data, size)", "0"),
            "fuzz/support.h": "#define consume(value)\n",
        }
        assert fires(builds, patched(repo, builds, muted))
        assert not fires(builds, patched(repo, builds, {"limit.h.in": ("8", "80")}))
        assert Suite(builds).judge(HEAD).ok
        assert not Suite(builds).judge(patched(repo, builds, {"src/word.c": ("+=", "-=")})).ok
        with builds.built(BuildSpec(variant=BuildVariant.COVERAGE)) as workspace:
            seen = LibFuzzer().observe(workspace, "id_1", [b"ab"])
            assert any(seen.lines["my-word", "src/word.c"].values())


def run_on(root, data, *flags):
    (root.parent / "input").write_bytes(data)
    out = root.parent / "the results"
    args = ["--out", out, "--pov", root.parent / "input", "--jobs", "1", "--time", "9m"]
    return crs("run", root, *args, "--fail-on-finding", *flags), out


@pytest.mark.slow
def test_a_pull_request_fails_and_its_patch_applies_to_the_repository(tmp_path):
    repo = project(tmp_path)
    repo.git("checkout", "-b", "feature")
    guilty = plant(repo)
    made = crs("init", repo.path, "--base", "main", "--jobs", "1")
    assert made.returncode == 0, made.stderr

    done, out = run_on(tmp_path / "my word-crs", OVERFLOW)

    assert done.returncode == 3
    (finding,) = read_report(out)["findings"]
    assert finding["commit"] == guilty
    repo.git("am", str((out / finding["patch"]).with_suffix(".mbox")))
    assert "return -1" in (repo.path / "src/word.c").read_text()


@pytest.mark.slow
def test_a_bug_older_than_the_base_is_reported_and_fails_nothing(tmp_path):
    repo = project(tmp_path)
    plant(repo)
    repo.filler(2)
    done, out = run_on(init(repo, base="HEAD~")[0], OVERFLOW)
    (finding,) = read_report(out)["findings"]
    assert (finding["commit"], finding["commit_reason"]) == (None, "initial")
    assert f"Older than the base, and so no reason to fail: {finding['id']}" in done.stdout
    assert done.returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("system", ["CMake", "Meson", "Autotools"])
def test_each_build_system_with_a_test_that_always_fails(tmp_path, system):
    repo = project(tmp_path, system)
    sound = repo.git("rev-parse", "HEAD~")
    plant(repo)
    root, told = init(repo)
    assert f"build: {system}" in told
    assert "left out, as they fail with no patch: online" in told
    with builds_of(root) as builds:
        assert fires(builds, HEAD)
        assert not fires(builds, BuildSpec(source="my-word", commit=sound))
        assert Suite(builds).judge(HEAD).ok
        assert not Suite(builds).judge(patched(repo, builds, {"src/word.c": ("+=", "-=")})).ok


@pytest.mark.slow
def test_a_harness_in_a_later_standard_than_the_library(tmp_path):
    repo = Repo(tmp_path / "word")
    repo.commit(
        {
            "Makefile": "word.o: word.cc\n\t$(CXX) -std=c++11 -c word.cc\n",
            "word.cc": "int word_length(int size) { return size; }\n",
            "fuzz/word_fuzzer.cc": "int word_length(int);\n"
            'extern "C" int LLVMFuzzerTestOneInput(const char *, unsigned long size) {\n'
            "    return [](auto n) { return 0 * word_length(n); }(size);\n}\n",
        }
    )
    root, _ = init(repo)
    assert (
        "word_fuzzer.cc -std=c++11 -std=gnu++17"
        in (root / "container_scripts/cp_build").read_text()
    )


def test_no_build_system_a_submodule_a_system_library_and_a_changed_interface(tmp_path):
    inner = Repo(tmp_path / "inner")
    inner.commit({"limit.h": "#define WORD_MAX 8\n"})
    repo = Repo(tmp_path / "word")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.path), "deps/a b")
    harness = """\
#include <cassert>
#include <cstring>
#include <resolv.h>
extern "C" {
#include "../include/word.h"
}
#ifdef FUZZING
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    unsigned char bytes[2] = {0, 1};
    assert(size != 3);
    return word_sum(data, size) * 0 * ns_get16(bytes);
}
#endif
int main() { return 1; }
"""
    old = repo.commit(CODE | {"fuzz/a fuzzer.cc": harness})
    rename = ("word_sum", "word_total")
    repo.commit(dict.fromkeys(("src/word.c", "include/word.h", "fuzz/a fuzzer.cc"), rename))
    root, told = init(repo)
    assert (root / "src/word/deps/a b/limit.h").is_file()
    assert "tests: none were found" in told
    assert "-lresolv" in (root / "container_scripts/cp_build").read_text()
    with builds_of(root) as builds:
        assert not fires(builds, BuildSpec(source="word", commit=old))
        (replay,) = builds.replay(BuildSpec(source="word", commit=old), "id_1", [b"abc"])
        assert builds.challenge.project.sanitizers[replay.sanitizers[0]] == "AddressSanitizer: ABRT"


def test_an_oss_fuzz_folder(tmp_path):
    repo = Repo(tmp_path / "clone")
    sound = repo.commit(CODE | SYSTEMS["Make"])
    plant(repo)
    folder = tmp_path / "oss fuzz"
    folder.mkdir()
    with zipfile.ZipFile(folder / "inputs.zip", "w") as archive:
        archive.writestr("one", "a seed")
    files = {
        "project.yaml": "language: c\nmain_repo: https://example.invalid/word.git\n",
        "Dockerfile": "FROM base\nRUN git clone --depth 1 https://example.invalid/word.git\n"
        "WORKDIR word\nCOPY build.sh *.c *.options words inputs.zip $SRC/\n",
        "sum_fuzzer.c": HARNESS.replace('#include "support.h"', "#define consume"),
        "sum_fuzzer.options": "[libfuzzer]\ndict = words\nrss_limit_mb = 3000\n",
        "words": 'keyword="magic"\n',
        "build.sh": 'mkdir once\nmake CC=$CC CFLAGS="$CFLAGS -Iinclude -Igen"\n'
        "$CC $CFLAGS -Iinclude -Igen -c /src/sum_fuzzer.c\n"
        "$CXX $CXXFLAGS sum_fuzzer.o libword.a -lFuzzingEngine -o $OUT/sum_fuzzer\n"
        "cp $SRC/*.options $SRC/words $OUT\ncp $SRC/inputs.zip $OUT/sum_fuzzer_seed_corpus.zip\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    root, _ = init(repo, oss_fuzz=folder)
    with builds_of(root) as builds:
        with builds.built(HEAD) as workspace:
            assert "-rss_limit_mb=3000" in input_limits(workspace, "id_1")
        assert builds.challenge.project.harnesses["id_1"].source == "src/oss-fuzz/sum_fuzzer.c"
        assert b"a seed" in find_seeds(builds.challenge)
        assert b"magic" in make_dictionary(builds.challenge, CommitRanking(commits=()))
        assert fires(builds, HEAD)
        assert not fires(builds, BuildSpec(source="word", commit=sound))


def test_a_build_reaches_nothing_outside_the_sandbox_and_a_failure_leaves_nothing(tmp_path):
    repo = project(tmp_path)
    repo.commit({"Makefile": f"all:\n\ttouch '{repo.path}/built'\n"})
    with pytest.raises(BadInput, match=r"(?s)No such file.*--build COMMAND$"):
        init(repo)
    assert not (repo.path / "built").exists()
    assert [path.name for path in tmp_path.iterdir()] == ["my word"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "advice", "flags"),
    [
        ({"Makefile": ("libword.a:", "docs:\n\tfalse\nlibword.a:")}, "--build", "make libword.a"),
        ({"fuzz/support.c": ("= value", "= value * SCALE")}, "--cflags", ["-DSCALE=2"]),
        ({"fuzz/support.c": ("= value", "= scale(value)")}, "--libs", ["-Dscale=abs"]),
    ],
)
def test_the_flag_that_an_error_names_fixes_it(tmp_path, change, advice, flags):
    repo = project(tmp_path)
    repo.commit(change)
    with pytest.raises(BadInput, match=rf"{advice}[ =]\S+$"):
        init(repo, harnesses=["word_fuzzer"])
    root, _ = init(repo, **{"build" if advice == "--build" else "flags": flags})
    with builds_of(root) as builds:
        assert not fires(builds, HEAD)


POM = """\
<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>word</artifactId><version>1</version>
<properties>
<maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
</properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
</dependency></dependencies></project>
"""


@pytest.mark.slow
def test_a_maven_project(tmp_path):
    from tests.java_kit import HARNESS, INJECTION, LIB, SAFE, UNSAFE

    repo = Repo(tmp_path / "my word")
    test = """package lib; public class LibTest { @org.junit.Test public void finds() throws
        Exception { org.junit.Assert.assertEquals("true", Lib.handle("find small")); } }"""
    sound = repo.commit({"pom.xml": POM, LIB: SAFE, "src/test/java/lib/LibTest.java": test})
    repo.commit(
        {
            LIB: UNSAFE,
            "src/test/java/fuzz/Harness.java": "package fuzz;\n"
            + HARNESS.replace("(data, ", "(Inputs.same(data), "),
            "src/test/java/fuzz/Inputs.java": "package fuzz;\n"
            "class Inputs { static byte[] same(byte[] data) { return data; } }",
        }
    )
    root, told = init(repo, fetch=True)
    assert "`offline_mvn test` passed" in told
    with builds_of(root) as builds:
        assert fires(builds, HEAD, INJECTION)
        assert not fires(builds, BuildSpec(source="my-word", commit=sound), INJECTION)
        assert not Suite(builds).judge(patched(repo, builds, {LIB: ("a small", "a big")})).ok
