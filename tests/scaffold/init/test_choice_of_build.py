"""Builds that work only once `crs init` has changed them, or gone on to another."""

import pytest

from crs.domain import HEAD
from tests.kit import Repo
from tests.scaffold.init.test_make_challenge import fires, patched
from tests.scaffold.projects import CHECK, CODE, FUZZING, SYSTEMS, builds_of, init, plant

MAKE = SYSTEMS["Make"]["Makefile"]
CMAKE = SYSTEMS["CMake"]["CMakeLists.txt"]
SHARED = "libword.so: src/word.o\n\t$(CC) -shared -Wl,-z,now,--no-undefined $^ -o $@\n"
NEEDS = 'if(NOT DEFINED ZIP)\nmessage(FATAL_ERROR "No zip. Try -DZIP=OFF")\nendif()\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"Makefile": MAKE.replace("-Werror", "-fconserve-stack")}, "lacks them: -fconserve-stack"),
        ({"Makefile": f"all: manual libword.a\nmanual:\n\tfalse\n{MAKE}"}, "only a part"),
        ({"Makefile": SHARED + MAKE.replace("-Werror", "-fPIC")}, "build: Make"),
        ({"CMakeLists.txt": CMAKE + NEEDS}, "`ctest"),
        ({"Makefile": MAKE, "CMakeLists.txt": "project(word C)\n"}, "build: Make"),
        (
            {"Makefile": MAKE, "CMakeLists.txt": "project(a C)\nadd_library(a a.c)\n", "a.c": ""},
            "build: Make",
        ),
        (
            {"configure": "exit 1\n", "include/limit.h": "#define WORD_MAX 8\n"},
            "build: no build system",
        ),
    ],
    ids=["GCC's flag", "manual", "shared", "hint", "nothing built", "no link", "no configure"],
)
def test_a_library_builds_with_no_flag(tmp_path, files, said):
    repo = Repo(tmp_path / "word")
    repo.commit(CODE | FUZZING | files)
    plant(repo)
    root, told = init(repo)
    assert said in told
    with builds_of(root) as builds:
        assert fires(builds, HEAD)
        fix = {"src/word.c": ("    memcpy", f"{CHECK}    memcpy")}
        assert not fires(builds, patched(repo, builds, fix))
