"""The templates on a challenge: what they read from a bug, and the diffs that they write."""

import subprocess

import pytest

from crs.code import server_patch_rules
from crs.code.text import encode
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Crash, Frame, Reproducer
from crs.patch.interfaces import PatchTask
from crs.patch.verify import policy
from crs.platforms.native.clang.stacks import with_lines
from crs.platforms.native.platform import PLATFORM
from tests.kit import OVERFLOW, UNSAFE, Kit, reproducer

COPY = """\
#include <string.h>
int first(const char *s, size_t n)
{
    char key[8];

    if (n == 0)
        return -1;
    memcpy(key, s, n);
    return key[0];
}
"""
STYLES = [
    ("    if (n == 0)\n        return -1;\n", "    if (n > sizeof(key))\n        return -1;\n"),
    ("\tif (!n) {\n\t\treturn -1;\n\t}\n", "\tif (n > sizeof(key)) {\n\t\treturn -1;\n\t}\n"),
    ("  if(!n) {\n    return -1;\n  }\n", "  if(n > sizeof(key)) {\n    return -1;\n  }\n"),
    ("  if (!n)\n  {\n    return -9;\n  }\n", "  if (n > sizeof(key))\n  {\n    return -9;\n  }\n"),
]
SAVED = [(n, "\n", "utf-8") for n in range(len(STYLES))]
SAVED += [(0, "\r\n", "utf-8-sig"), (1, "\r\n", "latin-1"), (3, "\r\n", "utf-8")]
BOX = """\
#include "box.h"
#ifdef OLD
int other(int a) {
#else
int other(long a) {
#endif
  return a;
}
PUBLIC(int) put(box *b, unsigned at) {
  if (!b) return -1;
  b->slots[at] = 1;
  return 0;
}
"""
HEADER = "#define PUBLIC(t) t\ntypedef struct box box;\nstruct box { int slots[SLOTS]; };\n"
# As kbuild leaves it, with a flag that only gcc knows.
COMMAND = "cmd_box.o := gcc -nostdinc -fconserve-stack -D'NAME=\"a b\"' -DSLOTS=4 -c box.c ; true\n"


def saved(number):
    """A file before and after its patch."""
    style, ending, encoding = SAVED[number]
    old, new = STYLES[style]
    text = COPY.replace(STYLES[0][0], "@").replace("    ", old[: old.index("if")])
    text = "/* Straße */\n" + text.replace("first", f"first{number}")
    return [text.replace("@", s).replace("\n", ending).encode(encoding) for s in (old, old + new)]


FILES = {
    "lib.c": UNSAFE,
    "two.c": COPY + COPY.replace("first", "second"),
    "single.h": "#ifdef WITH_CODE\n" + COPY.replace("first", "single") + "#endif\n",
    **{f"{name}.c": '#include "single.h"\nint ' + f"{name};\n" for name in ("a_user", "z_user")},
    "m_code.c": '#define WITH_CODE\n#include "single.h"\n',
    **{f"saved{n}.c": saved(n)[0] for n in range(len(SAVED))},
}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("candidates"))
    kit.repo.commit(FILES)
    return kit


@pytest.fixture(scope="module")
def builds(kit):
    with kit.builds() as builds:
        builds.contents()
        yield builds


def overflow(text, function="first", path="lib.c", word="memcpy"):
    """The report of a write at the first line in a function that has a word."""
    line = text.count("\n", 0, text.index(word, text.index(function))) + 1
    stack = (Frame(function="__asan_memcpy"), Frame(function=function, file=path, line=line))
    return Crash(tool="AddressSanitizer", kind="stack-buffer-overflow", access="write", stack=stack)


def task_of(builds, *reproducers):
    challenge = builds.challenge
    return PatchTask(challenge, Blame(reason="initial"), reproducers, rank_commits(challenge), {})


def patches(builds, *crashes):
    reproducers = [Reproducer(harness="id_1", data=b"x", crash=crash) for crash in crashes]
    found = list(PLATFORM.templates(task_of(builds, *reproducers), builds))
    for patch in found:
        assert not server_patch_rules.objection(patch.diff)
        assert not policy.objection(builds.challenge, patch)
    return found


def applied(kit, patch, path):
    subprocess.run(["git", "apply"], input=encode(patch.diff), cwd=kit.repo.path, check=True)
    data = (kit.repo.path / path).read_bytes()
    kit.repo.git("checkout", path)
    return data


def without_line(crash):
    return crash.replace(stack=tuple(frame.replace(line=0) for frame in crash.stack))


@pytest.mark.parametrize("number", range(len(SAVED)))
def test_a_guard_is_written_as_the_file_writes_them_byte_for_byte(kit, builds, number):
    (before, after), path = saved(number), f"saved{number}.c"
    crash = overflow(before.decode("latin-1"), f"first{number}", path)
    assert applied(kit, patches(builds, crash)[0], path) == after


def test_two_crashes_of_one_bug_get_one_patch_for_both(kit, builds):
    crashes = (overflow(FILES["two.c"], name, "two.c") for name in ("first", "second"))
    assert applied(kit, patches(builds, *crashes)[0], "two.c").count(b"n > sizeof(key)") == 2


def test_a_header_is_read_in_the_one_unit_that_has_its_code(kit, builds):
    patch = patches(builds, overflow(FILES["single.h"], "single", "single.h"))[0]
    assert b"if (n > sizeof(key))" in applied(kit, patch, "single.h")


def test_the_explanation_has_what_was_reported_and_what_was_changed(builds):
    assert patches(builds, overflow(COPY, path="two.c"))[0].why == (
        "The stack-buffer-overflow is reported in first (two.c:8). "
        "The patch checks for `n > sizeof(key)`, and then leaves by `return -1`."
    )


def test_a_line_that_the_optimiser_lost_is_found_again(builds):
    pov = reproducer(builds, OVERFLOW)
    bug = task_of(builds, pov.replace(crash=without_line(pov.crash)))
    crashes = (with_lines(bug, builds).reproducers[0].crash, pov.crash)
    found, real = (builds.challenge.locate(crash.stack)[0].line for crash in crashes)
    assert found == real > 0


@pytest.mark.parametrize("kind", ["SEGV", "heap-use-after-free", "heap-buffer-overflow", "timeout"])
def test_any_line_may_be_reported(kit, builds, kind):
    for line in (2, 4, 9, 14, 16, 99):
        stack = (Frame(function="handle", file="lib.c", line=line),)
        crash = Crash(tool="", kind=kind, stack=stack, freed=stack, allocated=stack)
        for patch in patches(builds, crash):
            assert applied(kit, patch, "lib.c") != UNSAFE.encode()


def test_a_build_that_is_not_recorded_gets_its_flags_and_headers_worked_out(tmp_path, monkeypatch):
    kit = Kit(tmp_path)
    files = {"lib.c": UNSAFE, "box.c": BOX, ".box.o.cmd": COMMAND, "include/box.h": HEADER}
    kit.repo.commit(files)
    makefile = (kit.root / "src/Makefile").read_text()
    kit.write("src/Makefile", makefile.replace("-g ", "-g -DSLOTS=4 -I/src/lib/include "))
    with kit.builds() as builds:
        monkeypatch.setattr(builds, "recordings", list)
        crash = overflow(BOX, "put", "box.c", "slots")
        # Without debug information a report names only the function.
        for each in (crash, without_line(crash)):
            patch = patches(builds, each)[0]
            assert "+  if (at >= sizeof(b->slots) / sizeof(b->slots[0]))" in patch.diff
        type_error = PLATFORM.type_checker(builds)
        assert not type_error(patch)
        assert "'beyond'" in type_error(
            patch.replace(diff=patch.diff.replace("(at >=", "(beyond >="))
        )
