"""What `crs init` reads from a repository and a folder, before anything is built."""

import pytest

from crs.errors import BadInput
from crs.platforms.factory import open_challenge
from crs.scaffold.init.build_systems import candidate_commands
from crs.scaffold.init.harness_files import holds_library
from crs.scaffold.init.harnesses import find_harnesses
from crs.scaffold.init.ossfuzz_folder import read_folder
from crs.scaffold.init.repository import Repository
from crs.vcs.base_branch import BRANCH
from tests.kit import Repo, crs
from tests.scaffold.projects import DRIVER, HARNESS, init, project


def opened(tmp_path, files):
    repo = Repo(tmp_path / "repo")
    repo.commit(files)
    return Repository(repo.path, tmp_path / "scratch")


def test_harnesses_are_told_from_drivers_and_from_those_of_vendored_code(tmp_path):
    files = dict.fromkeys(("a/fuzz.c", "b/fuzz.c", "third_party/z/z_fuzzer.c", "NOTES"), HARNESS)
    files["main.c"] = DRIVER
    files["both.cc"] = f"#if 0\n#endif\n#ifndef LIBFUZZER\n{DRIVER}#else\n{HARNESS}#endif\n"
    files["J.java"] = "class J { static void fuzzerTestOneInput(byte[] b) throws Exception {} }"
    repository = opened(tmp_path, files)
    assert {h.name: h.args for h in find_harnesses(repository)} == {
        "J": (),
        "a-fuzz.c": (),
        "b-fuzz.c": (),
        "both": ("-DLIBFUZZER",),
    }
    chosen = find_harnesses(repository, ["z_fuzzer", str(repository.path / "a/fuzz.c")])
    assert [h.path for h in chosen] == ["third_party/z/z_fuzzer.c", "a/fuzz.c"]


@pytest.mark.parametrize("guard", ["defined(__linux__)", "USE_OTHER == 0", "VERSION >= 3"])
def test_a_macro_is_not_defined_for_a_harness_unless_that_lets_it_in(tmp_path, guard):
    (found,) = find_harnesses(opened(tmp_path, {"fuzz.c": f"#if {guard}\n{HARNESS}#endif\n"}))
    assert found.args == ()


@pytest.mark.parametrize(
    ("header", "held"),
    [
        ("int tidy(const char *text);\n", True),
        ("/* Be tidy. */ struct options { int tidy; };\n", False),
        ("struct room { int tidy(int how) { return how; } int all() { return tidy(1); } };", False),
    ],
)
def test_a_harness_holds_library_code_only_if_a_header_declares_it(tmp_path, header, held):
    harness = f"int tidy(const char *text) {{ return *text; }}\n{HARNESS}"
    repository = opened(tmp_path, {"fuzz/one.cpp": harness, "include/lib.h": header})
    assert holds_library(repository, "fuzz/one.cpp") is held


def test_the_system_nearest_the_root_comes_first_and_tests_are_switched_on(tmp_path):
    options = 'option(X_BUILD_TESTS "" OFF)\noption(X_DISABLE_TESTS "" OFF)\noption(LATEST "" ON)'
    files = {"Makefile": "all test:\n", "build/CMakeLists.txt": options, "fuzz/meson.build": ""}
    ways = candidate_commands(opened(tmp_path, files), None, "")
    assert [steps.system for steps in ways.builds] == ["Make", "CMake", "CMake"]
    assert ways.tests[0].check.endswith(" test")
    assert ways.tests[1].configure == "cmake -S build -B crs-build -DX_BUILD_TESTS=ON"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"base": "nope"}, "no branch, tag or commit called 'nope'"),
        ({"base": "main"}, "no commit comes after main"),
        ({"harnesses": ["nope.c"]}, "these are: fuzz/word_fuzzer.c"),
        ({"system": "meson"}, "has no meson.build"),
    ],
)
def test_bad_flags(tmp_path, flags, message):
    with pytest.raises(BadInput, match=message):
        init(project(tmp_path), **flags)


def test_bad_repositories_and_destinations(tmp_path):
    repo = project(tmp_path)

    def refusal(path=repo.path, **flags):
        other = Repo.__new__(Repo)
        other.path = path
        with pytest.raises(BadInput) as error:
            init(other, **{"destination": tmp_path / "new", **flags})
        return str(error.value)

    assert "inside the repository" in refusal(destination=repo.path / "challenge")
    assert "not an empty folder" in refusal(destination=tmp_path)
    assert f"give its root, {repo.path}" in refusal(repo.path / "src")
    assert "has no commits" in refusal(Repo(tmp_path / "empty").path)
    repo.git("clone", "--depth=1", f"file://{repo.path}", "../shallow")
    assert "git fetch --unshallow" in refusal(tmp_path / "shallow")
    repo.commit({"fuzz/word_fuzzer.c": None})
    repo.commit({"pom.xml": "", "F.java": "class F { void fuzzerTestOneInput(byte[] b) {} }"})
    assert refusal().endswith("To allow it: --fetch")
    assert not (tmp_path / "new").exists()


def test_the_command_reports_bad_input(tmp_path):
    done = crs("init", tmp_path / "missing")
    assert (done.returncode, done.stderr) == (2, f"crs: {tmp_path}/missing does not exist\n")


def test_history_starts_at_the_base_even_where_it_was_merged_in(kit):
    repo = kit.repo
    fork, base = repo.filler(2)
    repo.git("branch", BRANCH)
    repo.git("reset", "--hard", fork)
    own = repo.commit({"a": "1"})
    repo.git("merge", BRANCH)
    merge = repo.git("rev-parse", "HEAD")
    challenge, whole = kit.open(), open_challenge(kit.root, kit.folder / "scratch", whole=True)
    assert (challenge.sources_with_base, whole.sources_with_base) == (("lib",), ())
    assert whole.sources["lib"].parents[base] == (fork,)
    history = challenge.sources["lib"]
    assert history.chain(history.head) == [base, merge]
    assert history.parents == {merge: (base, own), own: (fork,), base: (), fork: ()}


def test_a_script_that_names_src_outright(tmp_path):
    (tmp_path / "build.sh").write_text('cc -I/src/a "/src/b.c" "$HERE"/src/c.c lib/src/d.c\r\n')
    script = read_folder(tmp_path, tmp_path / "word").files["build.sh"]
    assert script == b'cc -I${SRC}/a "${SRC}/b.c" "$HERE"/src/c.c lib/src/d.c\n'


def test_a_dockerfile(tmp_path):
    (tmp_path / "seeds").mkdir()
    for name in ("seeds/one", "a b.dict", "unused.c"):
        (tmp_path / name).write_text("data")
    (tmp_path / "Dockerfile").write_bytes(
        b"\xef\xbb\xbfFROM base\r\n"
        b"RUN apt-get update && apt-get install -y make \\\r\n# why\r\n"
        b"  zlib1g-dev; pip install x\r\n"
        b"RUN git clone -b v1 https://example.invalid/other.git\r\n"
        b"run git clone --depth 1 https://example.invalid/word lib && cp lib/ci/build.sh $SRC/\r\n"
        b"ENV MODE fast\r\nWORKDIR $SRC/lib\r\n"
        b'COPY ["a b.dict", "ci/"]\r\nCOPY --chown=1 seeds ${SRC}/inputs\r\n'
    )
    found = read_folder(tmp_path, tmp_path / "word")
    assert (found.source, found.workdir, found.env) == ("lib", "lib", {"MODE": "fast"})
    assert set(found.files) == {"lib/ci/a b.dict", "inputs/one"}
    assert found.packages == ["make", "zlib1g-dev"]
    assert list(found.clones) == ["other"]
    assert found.steps[-4:] == [
        'export MODE="fast"',
        'workdir "${SRC}/lib"',
        "copy 'lib/ci/a b.dict' \"${SRC}/lib/ci/a b.dict\"",
        'copy inputs "${SRC}/inputs"',
    ]
