"""The generator on a challenge: what it reads from a bug, and the diffs that it writes."""

import subprocess

import pytest

from crs.code import server_patch_rules
from crs.code.text import decode, encode
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Crash, Frame, Reproducer
from crs.patch.generators.templates import TemplateGenerator
from crs.patch.interfaces import PatchTask
from crs.patch.verify import policy
from crs.platforms.native.templates.analysis.c_file import CFile
from crs.platforms.native.templates.analysis.crash_context import CrashSite
from crs.platforms.native.templates.buffers.string_lengths import string_length
from tests.kit import UNSAFE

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


def overflow(text, function="first", path="lib.c", word="memcpy"):
    """The report of a write at the first line in a function that has a word."""
    line = text.count("\n", 0, text.index(word, text.index(function))) + 1
    stack = (Frame(function="__asan_memcpy"), Frame(function=function, file=path, line=line))
    return Crash(tool="AddressSanitizer", kind="stack-buffer-overflow", access="write", stack=stack)


def patches(kit, *crashes, data=b"x"):
    challenge = kit.open()
    reproducers = [Reproducer(harness="id_1", data=data, crash=crash) for crash in crashes]
    task = PatchTask(challenge, Blame(reason="initial"), reproducers, rank_commits(challenge), {})
    found = list(
        TemplateGenerator().candidates(task, lambda patch: pytest.fail("a build was asked for"))
    )
    for patch in found:
        assert patch.why
        assert not server_patch_rules.objection(patch.diff)
        assert not policy.objection(challenge, patch)
    return found


def applied(kit, patch):
    return applied_bytes(kit, patch).decode()


def applied_bytes(kit, patch):
    subprocess.run(["git", "apply"], input=encode(patch.diff), cwd=kit.repo.path, check=True)
    return (kit.repo.path / "lib.c").read_bytes()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    if (n == 0)\n        return -1;\n", "    if (n > sizeof(key))\n        return -1;\n"),
        ("\tif (!n) {\n\t\treturn -1;\n\t}\n", "\tif (n > sizeof(key)) {\n\t\treturn -1;\n\t}\n"),
        ("  if( !n ){\n    return -1;\n  }\n", "  if( n > sizeof(key) ){\n    return -1;\n  }\n"),
        (
            "  if (!n)\n  {\n    return E_BAD;\n  }\n",
            "  if (n > sizeof(key))\n  {\n    return E_BAD;\n  }\n",
        ),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_guard_is_written_as_the_file_writes_them(kit, old, new, ending):
    indent = old[: old.index("if")]
    text = COPY.replace("    if (n == 0)\n        return -1;\n", "@").replace("    ", indent)
    text = "/* Straße */\n" + text
    before, after = (text.replace("@", part).replace("\n", ending) for part in (old, old + new))
    kit.repo.commit({"lib.c": before})
    assert applied(kit, patches(kit, overflow(before))[0]) == after


def test_a_size_is_found_in_a_header_behind_macros(kit):
    header = "#define SLOTS 4\ntypedef struct box box;\nstruct box {\n  int slots[SLOTS];\n};\n"
    text = (
        "#ifdef OLD\nint other(int a) {\n#else\nint other(long a) {\n#endif\n  return a;\n}\n"
        "PUBLIC(int) CALL put(box *b, unsigned at) {\n  if (!b) return -1;\n"
        "  b->slots[at] = 1;\n  return 0;\n}\n"
    )
    kit.repo.commit({"include/box.h": header, "lib.c": text})
    assert "+  if (at >= SLOTS)" in patches(kit, overflow(text, "put", word="slots"))[0].diff


def test_two_crashes_of_one_bug_get_one_patch_for_both(kit):
    text = COPY + COPY.replace("first", "second")
    kit.repo.commit({"lib.c": text})
    found = patches(kit, overflow(text), overflow(text, "second"))
    assert applied(kit, found[0]).count("if (n > sizeof(key))") == 2


def test_a_copy_whose_result_is_used_keeps_its_statement(kit):
    text = COPY.replace("memcpy(key, s, n);\n    return key[0];", "return *strcpy(key, s);")
    kit.repo.commit({"lib.c": text})
    found = patches(kit, overflow(text, word="strcpy"))
    assert found
    assert not any("-    return *strcpy" in patch.diff for patch in found)


def test_harnesses_and_tests_are_left_alone(kit):
    kit.repo.commit({"fuzz/entry.c": COPY})
    assert patches(kit, overflow(COPY, path="fuzz/entry.c")) == []


@pytest.mark.parametrize("kind", ["SEGV", "heap-use-after-free", "heap-buffer-overflow", "timeout"])
def test_any_line_of_broken_code_may_be_reported(kit, kind):
    text = UNSAFE.replace("first = buffer[1];", "first = ) buffer[ @;") + "int cut(void) { if ("
    kit.repo.commit({"lib.c": text})
    for line in range(0, text.count("\n") + 3, 2):
        stack = (Frame(function="handle", file="lib.c", line=line),)
        crash = Crash(tool="", kind=kind, stack=stack, freed=stack, allocated=stack)
        for patch in patches(kit, crash):
            subprocess.run(
                ["git", "apply", "--check"],
                input=patch.diff.encode(),
                cwd=kit.repo.path,
                check=True,
            )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_is_patched_byte_for_byte(kit, encoding, ending):
    text = COPY.replace("    if (n == 0)", '    /* Voilà */\n    if (n == 0 || !strcmp(s, "àéÅ"))')
    fixed = text.replace("    memcpy", "    if (n > sizeof(key))\n        return -1;\n    memcpy")
    before, after = (each.replace("\n", ending).encode(encoding) for each in (text, fixed))
    kit.repo.commit({"lib.c": before})
    assert applied_bytes(kit, patches(kit, overflow(text))[0]) == after


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_columns_and_string_lengths_count_bytes(encoding):
    line = 'int f(char *a, char *b) { return g("ééééééé") + *a + *b; }'.encode(encoding)
    (function,) = CFile("lib.c", decode(line)).functions
    assert CrashSite(function, 1, line.index(b"*a +") + 1).point.text == "*a"
    (literal,) = function.body.find("string_literal")
    assert string_length(literal).number == len("ééééééé".encode(encoding))


def test_a_recursive_function_of_declarations_alone_gets_a_limit(kit):
    kit.repo.commit({"lib.c": "static void down(int depth) { int a = (down(depth + 1), 0); }\n"})
    stack = (Frame(function="down", file="lib.c", line=1),) * 4
    crash = Crash(tool="", kind="stack-overflow", stack=stack)
    (patch,) = patches(kit, crash, data=b"x" * 999)
    assert "nesting >= 1000" in patch.diff
