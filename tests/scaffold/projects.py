"""Tiny repositories of the kind that `crs init` is given."""

from contextlib import contextmanager

from crs.config import load_settings
from crs.domain import SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.scaffold.init.context import InitOptions
from crs.scaffold.init.make_challenge import make_challenge
from tests.kit import Repo

CHECK = "    if (size > sizeof name)\n        return -1;\n"
LIBRARY = f"""\
#include <string.h>
#include "word.h"

int word_sum(const char *data, size_t size) {{
    char name[WORD_MAX];
    int sum = 0;
{CHECK}    memcpy(name, data, size);
    for (size_t i = 0; i < size; i++)
        sum += name[i];
    return sum;
}}
"""
HARNESS = """\
#include <word.h>
#include "support.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    consume(word_sum(data, size));
    return 0;
}
"""
DRIVER = """\
#include <stddef.h>
/* int LLVMFuzzerTestOneInput(const char *data, size_t size) { ... } */
int LLVMFuzzerTestOneInput(const char *data, size_t size);
int main(void) { if (LLVMFuzzerTestOneInput("", 0)) { return 1; } }
"""
CODE = {
    "src/word.c": LIBRARY,
    "include/word.h": '#include <stddef.h>\n#include "limit.h"\n'
    "int word_sum(const char *data, size_t size);\n",
    "limit.h.in": "#define WORD_MAX 8\n",
    "tests/sum.c": '#include "word.h"\nint main(void) { return word_sum("ab", 2) != 195; }\n',
}
FUZZING = {
    "fuzz/word_fuzzer.c": HARNESS,
    "fuzz/support.h": "void consume(int value);\n",
    "fuzz/support.c": "volatile int sink;\nvoid consume(int value) { sink = value; }\n",
    "fuzz/standalone.c": DRIVER,
}
OVERFLOW = b"a" * 20

SYSTEMS = {
    # It names its own compiler and flags, as many do.
    "Make": {
        "Makefile": "CC = gcc\nCFLAGS = -Iinclude -Igen -Werror\n"
        "libword.a: src/word.o\n\tar rcs $@ $^\n"
        "src/word.o: gen/limit.h\n"
        "gen/limit.h: limit.h.in\n\tmkdir -p gen && cp $< $@\n"
        "check: libword.a\n\t$(CC) $(CFLAGS) tests/sum.c $< -o sum && ./sum\n"
    },
    "CMake": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(word C)\n"
        'option(WORD_BUILD_TESTS "Tests" OFF)\nconfigure_file(limit.h.in limit.h)\n'
        "include_directories(include ${CMAKE_BINARY_DIR})\nadd_library(word SHARED src/word.c)\n"
        "target_link_options(word PRIVATE -Wl,--no-undefined)\n"
        "if(WORD_BUILD_TESTS)\nenable_testing()\nadd_executable(sum tests/sum.c)\n"
        "target_link_libraries(sum word)\nadd_test(sum sum)\nadd_test(online false)\nendif()\n"
    },
    "Meson": {
        "meson.build": "project('word', 'c')\n"
        "configure_file(input: 'limit.h.in', output: 'limit.h', copy: true)\n"
        "inc = include_directories('include')\n"
        "word = library('word', 'src/word.c', include_directories: inc)\n"
        "test('sum', executable('sum', 'tests/sum.c', link_with: word, include_directories: inc))\n"
        "test('online', find_program('false'))\n"
    },
    "Autotools": {
        "configure.ac": "AC_INIT([word], [1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\n"
        "AC_PROG_CC\nAC_PROG_RANLIB\nAC_CONFIG_FILES([Makefile limit.h])\nAC_OUTPUT\n",
        "Makefile.am": "AM_CPPFLAGS = -Iinclude\nnoinst_LIBRARIES = libword.a\n"
        "libword_a_SOURCES = src/word.c\ncheck_PROGRAMS = sum online\nsum_SOURCES = tests/sum.c\n"
        "sum_LDADD = libword.a\nonline_SOURCES = tests/online.c\nTESTS = sum online\n",
        "tests/online.c": "int main(void) { return 1; }\n",
    },
}


def project(folder, system="Make"):
    """Its harness comes with the second commit."""
    repo = Repo(folder / "my word")
    repo.commit(CODE | SYSTEMS[system])
    repo.commit(FUZZING)
    return repo


def plant(repo):
    return repo.commit({"src/word.c": (CHECK, "")})


def init(repo, **flags):
    """Gives the challenge, and what the user was told."""
    told, root = [], flags.pop("destination", repo.path.parent / "the challenge")
    make_challenge(InitOptions(repo.path, root, **flags), load_settings(), told.append)
    return root, "\n".join(f"{check.name}: {check.detail}" for check in told)


@contextmanager
def builds_of(root):
    challenge = open_challenge(root, root.parent / "scratch")
    with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), 1) as builds:
        yield builds
