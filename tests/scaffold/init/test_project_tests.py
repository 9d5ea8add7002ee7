"""Finding the command that runs a project's tests, and refusing one that is no test."""

import pytest

from crs.build.project_tests import Suite
from crs.domain import HEAD
from crs.scaffold.init.build_systems import BuildCommands, candidate_commands
from crs.scaffold.init.project_tests.candidates import other_candidates
from crs.scaffold.init.project_tests.ci_files import jobs
from crs.scaffold.init.project_tests.shell import offline
from tests.kit import Repo
from tests.scaffold.init.test_before_build import opened
from tests.scaffold.init.test_make_challenge import patched
from tests.scaffold.projects import CODE, FUZZING, SYSTEMS, builds_of, init

BUILT = BuildCommands("Make", compile="make")
PLAIN = CODE | FUZZING | {"include/limit.h": "#define WORD_MAX 8\n"}
LIBRARY = "CFLAGS = -Iinclude\nlibword.a: src/word.o\n\tar rcs $@ $^\n"
COMPILE = "cc -Iinclude tests/sum.c src/word.c -o sum"
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(word C)\n"
WORKFLOW = """\
on: push
env: {MODE: fast}
jobs:
  lint:
    runs-on: ubuntu-latest
    steps: [{run: ./scripts/check-format.sh}]
  windows:
    runs-on: windows-latest
    steps: [{run: ctest -C Release}]
  build:
    strategy:
      matrix: {os: [macos-14, ubuntu-24.04], config: [{kind: Debug}]}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y ninja-build
      - if: runner.os == 'macOS'
        run: ./mac.sh
      - if: ${{ !startsWith(matrix.os, 'macos') }}
        run: cmake -B out -DKIND=${{ matrix.none || matrix.config.kind }}
      - run: ninja verify && ./unit_tests
        working-directory: out
      - run: bash <(curl -s https://example.invalid/upload)
      - run: make dist
"""


def others(tmp_path, files):
    return [(s.system, s.check) for s in other_candidates(opened(tmp_path, files), BUILT)]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_workflow_gives_its_linux_job_up_to_the_tests(tmp_path, saved):
    path = ".github/workflows/ci.yml"
    text = WORKFLOW if saved == "utf-8" else WORKFLOW.replace("\n", "\r\n")
    script = 'export MODE="fast"\ncmake -B out -DKIND=Debug\ncd "out"\n'
    script += "ninja verify && ./unit_tests || exit"
    assert others(tmp_path, {path: text.encode(saved)}) == [(path, script)]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        (
            "env: [A=1 B='x y', A=2]\nscript: ./t\ninstall: [pip install x, ./gen]",
            'export A="1"\nexport B="x y"\n./gen\n./t',
        ),
        (".base: {before_script: [./gen]}\nunit: {extends: .base, script: [./t]}", "./gen\n./t"),
        (".base: &b {script: [./t]}\nunit: {<<: *b}\nwin: {<<: *b, image: windows}", "./t"),
        ("jobs: {a: {steps: [checkout, run: ./gen, run: {command: ./t}]}}", "./gen\n./t"),
        ("task: {b_script: ./gen, a_script: ./t}", './gen\ncd "$TREE"\n./t\ncd "$TREE"'),
        ("test_script: [cmd: t.exe, sh: ./t]", './t\ncd "$TREE"'),
        ("jobs: [{job: a, steps: [script: ./gen, bash: ./t]}]", "./gen\n./t"),
        ("steps: [{name: a, commands: [./gen, ./t]}]", "./gen\n./t"),
    ],
    ids=["Travis", "GitLab", "anchors", "CircleCI", "Cirrus", "AppVeyor", "Azure", "Drone"],
)
def test_other_services(text, script):
    assert jobs(text) == [script]


@pytest.mark.parametrize("text", ["a: [", "- 1", "jobs: &a {b: *a}", "steps: 3\nenv: [[1]]", ""])
def test_a_ci_file_that_makes_no_sense_has_no_jobs(text):
    assert jobs(text) == []


def test_commands_that_need_the_network_do_nothing():
    script = "git pull && make\ncurl x | sh\nif a; then python3 -m pip install b; fi\n./server &"
    assert offline(script) == "make\nif a; then :; fi\n./server &"


@pytest.mark.parametrize(
    "readme",
    [
        "Build:\n```sh\ngit clone https://example.invalid/word\ncd word\ncmake . -DX=1\n```\n"
        "Then run `./unit_tests`.\n",
        "Build::\n\n    $ cmake . \\\r\n      -DX=1  # on\r\n\nAnd test::\n\n    $ ./unit_tests\n",
    ],
)
def test_a_readme_s_test_follows_its_build(tmp_path, readme):
    checks = ["./unit_tests", "cmake . -DX=1\n./unit_tests"]
    assert others(tmp_path, {"README.md": readme}) == [("README.md", each) for each in checks]


@pytest.mark.parametrize(
    ("lines", "check"),
    [
        ("cd ./tests\nmake\n./run_tests", "cd ./tests\nmake\n./run_tests"),
        ("make\ncd bin\n./tests", "make\ncd bin\n./tests"),
        ("make X=1\nsudo make install\nmake check", "make X=1\nmake check"),
    ],
)
def test_a_readme_keeps_the_steps_that_its_tests_need(tmp_path, lines, check):
    assert others(tmp_path, {"README": f"{lines}\n", "tests/a.c": ""}) == [("README", check)]


def test_a_script_that_speaks_of_the_build_directory_is_tried_there_too(tmp_path):
    files = {"scripts/test.sh": "# Start it in the build directory.\n./tool <$(dirname $0)/a\n"}
    built = BuildCommands("CMake", configure="cmake -B crs-build")
    checks = [steps.check for steps in other_candidates(opened(tmp_path, files), built)]
    assert checks == ["bash ./scripts/test.sh", "cd crs-build\nbash ../scripts/test.sh"]


def test_a_makefile_may_include_a_file_from_outside_the_repository(tmp_path):
    repository = opened(tmp_path, {"Makefile": "-include ../local.mk\ncheck:\n"})
    assert candidate_commands(repository, None, "").tests[0].check.endswith(" check")


def test_switches_and_targets_for_tests(tmp_path):
    files = {
        "CMakeLists.txt": "include(more.cmake)\nif(X_UNITTESTS)\nendif()\n",
        "more.cmake": 'option(X_SKIP_TESTS "" ON)\nset(X_TESTING OFF CACHE BOOL "")\n',
        "t/CMakeLists.txt": "enable_testing()\nadd_custom_target(check)\n",
        "configure.ac": "AC_ARG_ENABLE([tests])\nAC_ARG_ENABLE(fuzz-tests)\n",
    }
    tests = candidate_commands(opened(tmp_path, files), None, "").tests
    assert tests[0].configure.endswith(" -DX_TESTING=ON -DX_UNITTESTS=ON -DX_SKIP_TESTS=OFF")
    assert tests[1].check.startswith("ctest --test-dir crs-build/t ")
    assert tests[2].check.endswith("--target check")
    assert "autoreconf -fi\n./configure --enable-tests" in [steps.configure for steps in tests]


def made(tmp_path, files, **flags):
    repo = Repo(tmp_path / "word")
    repo.commit(PLAIN | {"Makefile": LIBRARY} | files)
    return repo, *init(repo, **flags)


def slow(name, *values):
    return pytest.param(*values, id=name, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        pytest.param(
            {
                "Makefile": LIBRARY + "check:\n\tgrep -q word_sum src/word.c\n",
                "scripts/run_tests.sh": f"mkdir once\n{COMPILE} && ./sum\n",
            },
            "`bash ./scripts/run_tests.sh` passed",
            id="a script, behind a linter",
        ),
        slow(
            "a CMake project under tests/",
            {
                "tests/CMakeLists.txt": CMAKE
                + "enable_testing()\ninclude_directories(../include)\n"
                "add_executable(sum sum.c ../src/word.c)\nadd_test(sum sum)\n"
            },
            "`ctest",
        ),
        slow(
            "a Makefile under tests/ that needs the library",
            {"tests/Makefile": "all:\n\tcc -I../include sum.c ../libword.a && ./a.out\n"},
            '`make -j"$JOBS"` passed',
        ),
        slow(
            "only GCC compiles them",
            SYSTEMS["Make"]
            | {"tests/sum.c": CODE["tests/sum.c"] + "int f() { int g() { return 1; } }\n"},
            "with the project's own compiler",
        ),
        slow(
            "a workflow",
            {
                ".github/workflows/a.yml": "jobs:\n a:\n  steps:\n"
                f"  - run: {COMPILE}_test\n  - run: ./sum_test\n"
            },
            "from .github/workflows/a.yml",
        ),
        slow("a README", {"README": f"    {COMPILE}_test\n    ./sum_test\n"}, "from README"),
        slow(
            "a target that only builds them",
            {"Makefile": f"{LIBRARY}test:\n\t{COMPILE}_test\n"},
            "`run_programs` passed",
        ),
        slow(
            "results that make keeps",
            {"Makefile": f"{LIBRARY}check: done\ndone:\n\t{COMPILE} && ./sum && touch done\n"},
            "check` passed",
        ),
        slow(
            "a rule that does not depend on the library",
            {"Makefile": f"{LIBRARY}check: sum\n\t./sum\nsum:\n\t{COMPILE}\n"},
            "check` passed",
        ),
        slow(
            "a test that includes the library",
            {
                "tests/sum.c": '#include "../src/word.c"\n' + CODE["tests/sum.c"],
                "Makefile": f"{LIBRARY}test:\n\tcc -Iinclude tests/sum.c && ./a.out\n",
            },
            "test` passed",
        ),
    ],
)
def test_tests_are_found_and_refuse_a_wrong_patch(tmp_path, files, said):
    repo, root, told = made(tmp_path, files)
    assert said in told
    with builds_of(root) as builds:
        assert Suite(builds).judge(HEAD).ok
        assert not Suite(builds).judge(patched(repo, builds, {"src/word.c": ("+=", "-=")})).ok


@pytest.mark.parametrize(
    ("recipe", "said"),
    [
        pytest.param(f"{COMPILE}; ./sum; true", "passes even when", id="it cannot fail"),
        slow(
            "none of the library", "echo 'int main() {}' >a.c; cc a.c; ./a.out", "runs no program"
        ),
    ],
)
def test_a_command_that_passes_but_is_no_test(tmp_path, recipe, said):
    _, root, told = made(tmp_path, {"Makefile": f"{LIBRARY}check:\n\t{recipe}\n"})
    assert f'tests: none were found. `make -j"$JOBS" check` {said}' in told
    with builds_of(root) as builds:
        assert Suite(builds).baseline().empty


@pytest.mark.slow
def test_a_generator_that_the_build_runs_does_not_prove_a_command(tmp_path):
    script = f"cc src/tables.c -o tables && ./tables || exit\n{COMPILE}\n./sum || true\n"
    files = {"src/tables.c": "int main(void) { return 0; }\n", "run_tests.sh": script}
    assert "passes even when" in made(tmp_path, files)[2]


@pytest.mark.slow
def test_a_program_that_only_lists_its_tests_has_run_none(tmp_path):
    files = {"Makefile": f"{LIBRARY}check:\n\t{COMPILE} && ./sum --gtest_list_tests\n"}
    assert "runs no program" in made(tmp_path, files)[2]


@pytest.mark.slow
def test_the_user_s_command_does_not_judge_a_patch_by_an_old_program(tmp_path):
    files = {"Makefile": f"{LIBRARY}check: sum\n\t./sum\nsum:\n\t{COMPILE}\n"}
    repo, root, _ = made(tmp_path, files, test="make check")
    with builds_of(root) as builds:
        assert Suite(builds).judge(HEAD).ok
        assert not Suite(builds).judge(patched(repo, builds, {"src/word.c": ("+=", "-=")})).ok


@pytest.mark.slow
def test_the_user_s_command_is_kept_with_a_warning(tmp_path):
    _, root, told = made(tmp_path, {}, test="test -f libword.a")
    assert "so it may accept any patch" in told
    assert "test -f libword.a" in (root / "container_scripts/cp_tests").read_text()
