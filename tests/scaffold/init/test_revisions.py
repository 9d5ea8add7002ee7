"""That a `crs init` challenge builds each revision as it was, and with its sanitizer."""

import shutil

import pytest

from crs.build.checks.challenge import check_harness
from crs.code.file_roles import FileRole
from crs.domain import HEAD, BuildSpec
from crs.patch.verify.policy import objection
from crs.vcs.history import SUBMODULE_REFS
from tests.kit import GUARD, HARNESS, OVERFLOW, SAFE, UNSAFE, Repo
from tests.scaffold.init.test_make_challenge import patched
from tests.scaffold.projects import builds_of, init

FUZZER = {"fuzz/fuzzer.c": HARNESS}
ENTRY = (
    "#ifdef WITH_FUZZER\n"
    "volatile int sink;\n"
    "int LLVMFuzzerTestOneInput(void *d, size_t n) { sink = copy(d, n); return 0; }\n"
    "#endif\n"
)
# Unlike memcpy, which the runtime intercepts, this is caught only in a sanitized unit.
LOOP = "for (size_t i = 0; i < size; i++) ((volatile char *)buffer)[i] = data[i];"
FIX = ("    buffer = malloc", f"{GUARD}    buffer = malloc")


def makefile(*units, cc="cc"):
    objects = " ".join(unit.replace(".c", ".o") for unit in units)
    return {"Makefile": f"CC = {cc}\nlibp.a: {objects}\n\tar rcs $@ $^\n"}


def fires(builds, spec):
    if isinstance(spec, str):
        spec = BuildSpec(source="repo", commit=spec)
    (replay,) = builds.replay(spec, "id_1", [OVERFLOW])
    assert replay.fired or replay.clean, replay.reason
    return replay.fired


def checked(builds):
    return check_harness(builds, "id_1", builds.challenge.project.harnesses["id_1"])


def submodule(repo, origin, path):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(origin.path), path)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def test_every_name_of_a_compiler_gets_the_sanitizer_in_incremental_builds_too(repo):
    compilers = ["gcc-3.4", "c99", "ccache gcc", "PATH=/usr/bin:/bin cc", shutil.which("clang")]
    rules = "".join(f"u{n}.o: u{n}.c\n\t{cc} -c $<\n" for n, cc in enumerate(compilers))
    units = {f"u{n}.c": f"int u{n}(void) {{ return {n}; }}\n" for n in range(len(compilers))}
    units["u4.c"] = SAFE.replace("handle", "copy").replace("memcpy(buffer, data, size);", LOOP)
    units["all.c"] = (
        "int u0(), u1(), u2(), u3(), copy(), zero();\nint handle(char *d, unsigned long n) {\n"
        "return u0() + u1() + u2() + u3() + copy(d, n) + *(char *)zero; }\n"
    )
    build = makefile(*units, "zero.c")["Makefile"] + rules
    repo.commit(FUZZER | units | {"Makefile": build, "zero.s": ".globl zero\nzero: .byte 0\n"})
    with builds_of(init(repo)[0]) as builds:
        assert checked(builds).detail.endswith("are sanitized: 7")
        unguarded = patched(repo, builds, {"u4.c": (GUARD, "")})
        assert fires(builds, unguarded)
        assert builds.build(unguarded).key.endswith("replayed")


def test_a_unit_that_escapes_the_sanitizer_fails_the_check(repo):
    repo.commit(FUZZER | {"p.c": SAFE} | makefile("p.c", cc="env -i PATH=/usr/bin:/bin clang"))
    with builds_of(init(repo)[0]) as builds:
        check = checked(builds)
    assert (check.ok, check.required) == (False, True)
    assert "no sanitizer was compiled into repo/p.c," in check.detail


def test_a_library_file_that_holds_the_harness_is_each_revisions_own(repo):
    safe = SAFE.replace("int handle", "static int copy").replace(
        "memcpy(buffer, data, size);", LOOP
    )
    unsafe = safe.replace(GUARD, "")
    sound = repo.commit({"old.c": safe})
    repo.commit({"old.c": None, "lib/copy.c": unsafe})
    guilty = repo.filler(1)[0]
    repo.commit({"lib/copy.c": unsafe + ENTRY})
    with builds_of(init(repo)[0]) as builds:
        assert [fires(builds, each) for each in (sound, guilty, HEAD)] == [False, True, True]
        fixed = patched(repo, builds, {"lib/copy.c": FIX})
        assert not fires(builds, fixed)
        assert objection(builds.challenge, fixed.patches[0]) is None
        muted = patched(repo, builds, {"lib/copy.c": ("copy(d, n)", "copy(d, n % 8)")})
        assert objection(builds.challenge, muted.patches[0]) == "it edits the harness in lib/copy.c"


def test_files_of_the_library_under_the_names_of_tests_and_harnesses(repo):
    copy = SAFE.replace("int handle", "static inline int copy")
    files = {
        "src/test/harness.h": copy,
        "src/test/wiring.c": '#include "harness.h"\n'
        "int wire(void *d, size_t n) { return copy(d, n); }\n",
        "t/harness.c": "int wire();\nint handle(char *d, unsigned long n) { return wire(d, n); }\n",
        "fuzz/fuzzer.c": '#include "../src/test/harness.h"\n' + HARNESS,
        "check/run.c": '#include "run.h"\nint main(void) { return 0; }\n',
        "check/run.h": "",
        "tests/mock.c": "int wire(void) { return 0; }\n",
        "Makefile": "all: libp.a t/libt.a check/run.o tests/mock.o\n"
        "libp.a: src/test/wiring.o\nt/libt.a: t/harness.o\nlibp.a t/libt.a:\n\tar rcs $@ $^\n",
    }
    sound = repo.commit(files)
    repo.commit({"src/test/harness.h": (GUARD, "")})
    root, _ = init(repo)
    assert [p.name for p in (root / "src/harnesses").rglob("*.*")] == ["fuzzer.c"]
    with builds_of(root) as builds:
        assert fires(builds, HEAD)
        assert not fires(builds, sound)
        assert {path: builds.challenge.role("repo", path) for path in files if "." in path} == {
            "src/test/harness.h": FileRole.PROJECT,
            "src/test/wiring.c": FileRole.PROJECT,
            "t/harness.c": FileRole.PROJECT,
            "fuzz/fuzzer.c": FileRole.HARNESS,
            "check/run.c": FileRole.UNUSED,
            "check/run.h": FileRole.UNUSED,
            "tests/mock.c": FileRole.TEST,
        }


def test_each_revision_has_its_own_submodules(repo, tmp_path):
    inner, outer = Repo(tmp_path / "inner"), Repo(tmp_path / "outer")
    inner.commit({"p.c": SAFE})
    submodule(outer, inner, "in")
    outer.commit({})
    submodule(repo, outer, "old")
    first = repo.commit(FUZZER | makefile("old/in/p.c"))
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    repo.git("rm", "-qf", "old")
    submodule(repo, inner, "deps/p")
    base = repo.commit(makefile("deps/p/p.c"))
    inner.commit({"p.c": UNSAFE})
    repo.git("-C", "deps/p", "-c", "protocol.file.allow=always", "pull", "-q")
    repo.commit({})
    root, told = init(repo, base=base)
    assert "submodule" not in told
    with builds_of(root) as builds:
        assert checked(builds).ok
        assert [fires(builds, each) for each in (base, HEAD, first)] == [False, True, False]

    # As an earlier `crs init` made it: with the head's files, and no more.
    shutil.rmtree(root / "src/repo/.git" / SUBMODULE_REFS)
    with builds_of(root) as builds:
        check = checked(builds)
    assert check.required
    assert "the submodule deps/p differs at the base" in check.detail


@pytest.mark.slow
def test_an_earlier_challenge_that_froze_a_library_file_is_refused(repo):
    entry = ENTRY.replace("copy", "handle")
    repo.commit({"p.c": SAFE + entry})
    repo.commit({"p.c": UNSAFE + entry})
    root, _ = init(repo, base="HEAD~")
    shutil.copy(repo.path / "p.c", root / "src/harnesses")
    for name, old, new in (
        ("project.yaml", "src/repo/p.c", "src/harnesses/p.c"),
        ("container_scripts/steps.sh", "older.sh", "other.sh"),
    ):
        (root / name).write_text((root / name).read_text().replace(old, new))
    (root / "container_scripts/older.sh").rename(root / "container_scripts/other.sh")
    with builds_of(root) as builds:
        check = checked(builds)
    assert check.required
    assert check.detail.startswith("p.c differs at the base")


def test_revisions_build_across_renames_and_build_systems(repo):
    code = '#include "size.h"\n' + SAFE.replace("malloc(8)", "allocate(SIZE)")
    allocate = "#include <stdlib.h>\nvoid *allocate(int n) { return malloc(n); }\n"
    size = "#define SIZE 8\nvoid *allocate(int n);\n"
    empty = repo.commit({"a/memory.c": allocate})
    bare = repo.commit({"a/one.c": code, "h/size.h": size, "tests/mock.c": "int handle() {}\n"})
    broken = repo.commit({"a/one.c": ("int first;", "int first")})
    cmake = repo.commit(
        {
            "a/one.c": code.replace(GUARD, ""),
            "h/size.h": None,
            "size.h.in": size,
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n"
            "configure_file(size.h.in size.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n"
            "add_library(p a/one.c a/memory.c)\n",
        }
    )
    gone = dict.fromkeys(("a/one.c", "a/memory.c", "CMakeLists.txt", "size.h.in"))
    repo.commit(gone | FUZZER | {"p.c": UNSAFE} | makefile("p.c"))
    with builds_of(init(repo)[0]) as builds:
        assert [fires(builds, each) for each in (bare, cmake)] == [False, True]
        for commit in (empty, broken):
            (replay,) = builds.replay(BuildSpec(source="repo", commit=commit), "id_1", [OVERFLOW])
            assert "no harness" in replay.reason


@pytest.mark.slow
def test_cmake_that_sets_its_compilers_by_path_and_had_make_before(repo):
    code = SAFE.replace("memcpy(buffer, data, size);", LOOP)
    sound = repo.commit({"p.c": code} | makefile("p.c"))
    lists = (
        "cmake_minimum_required(VERSION 3.10)\n"
        f"set(CMAKE_C_COMPILER {shutil.which('cc')})\nproject(p C)\nadd_library(p SHARED t/p.c)\n"
    )
    moved = {"p.c": None, "Makefile": None, "t/p.c": code.replace(GUARD, "")}
    flat = {"fuzzer.c": '#include "fuzz_util.h"\n' + HARNESS, "fuzz_util.h": ""}
    repo.commit(flat | moved | {"CMakeLists.txt": lists})
    with builds_of(init(repo)[0]) as builds:
        assert checked(builds).ok
        assert [fires(builds, each) for each in (HEAD, sound)] == [True, False]
        assert not fires(builds, patched(repo, builds, {"t/p.c": FIX}))
        assert builds.challenge.role("repo", "t/p.c") is FileRole.PROJECT


@pytest.mark.slow
def test_a_build_script_gets_each_revisions_own_library_file(repo, tmp_path):
    sound = repo.commit({"p.c": SAFE.replace("memcpy(buffer, data, size);", LOOP)})
    repo.commit(
        {"p.c": ("return first;\n}\n", "return first;\n}\n" + ENTRY.replace("copy", "handle"))}
    )
    repo.commit({"p.c": (GUARD, "")})
    (folder := tmp_path / "project").mkdir()
    (folder / "build.sh").write_text(
        f"cd $SRC/repo\n{shutil.which('cc')} $CFLAGS -DWITH_FUZZER -c p.c\n"
        "$CXX $CXXFLAGS p.o $LIB_FUZZING_ENGINE -o $OUT/p\n"
    )
    with builds_of(init(repo, oss_fuzz=folder)[0]) as builds:
        assert checked(builds).ok
        assert [fires(builds, each) for each in (HEAD, sound)] == [True, False]


@pytest.mark.slow
def test_a_java_class_of_the_library_that_holds_the_harness(repo, tmp_path):
    path = "src/main/java/Lib.java"
    code = """public class Lib {
        public static int last(byte[] data) { return data.length < 9 ? data[0] : 0; }
        public static void fuzzerTestOneInput(byte[] data) { if (data.length > 1) last(data); }
    }"""
    sound = repo.commit({path: code, "pom.xml": ""})
    repo.commit({path: ("? data[0] : 0", "? data[0] : last(data)")})
    (tmp_path / "maven_repo").mkdir()
    build = f"mkdir -p target/classes && javac -d target/classes {path}"
    root, _ = init(repo, build=build, test=":", extras=[tmp_path / "maven_repo"])
    with builds_of(root) as builds:
        assert [fires(builds, each) for each in (HEAD, sound)] == [True, False]
        assert not fires(builds, patched(repo, builds, {path: (": last(data)", ": 0")}))
