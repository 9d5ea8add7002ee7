"""Commits that only open a route to an older bug, and those that look so but are guilty."""

import pytest

from crs.blame.introducing_commit import blame_bug
from crs.blame.preexisting_bug.diff_analysis import DiffAnalysis
from crs.blame.preexisting_bug.fuzz_parent import FuzzingResources
from crs.commit_risk.rank import rank_commits
from crs.domain import HEAD, Crash, Frame
from crs.findings.same_bug import access_of
from crs.platforms.registry import platform_of
from tests import java_kit
from tests.kit import INCLUDES, reproducer

LIBRARY = (
    INCLUDES
    + """
static unsigned sum(const unsigned char *d, size_t n)
{
    unsigned h = 7;
    while (n--)
        h = (h ^ *d++) * 16777619u;
    return h;
}
static void put(char *to, const unsigned char *d, size_t n)
{
    memcpy(to, d, n);
}
static int name(const unsigned char *d, size_t n)
{
    char *held = malloc(8);
    put(held, d, n);
    free(held);
    return 1;
}
static int old_command(const unsigned char *d, size_t n)
{
    /* check */
    return name(d + 1, n - 1);
}
int handle(const unsigned char *d, size_t n)
{
    if (n < 5)
        return 0;
    if (d[0] == 'N')
        return old_command(d, n);
    /* more */
    return 0;
}
"""
)
CHECK = "if (n > 9)\n        return 0;"
CHECKED = LIBRARY.replace("/* check */", CHECK)
LOCKED = LIBRARY.replace("d[0] == 'N'", "sum(d, 5) % 4294967291u * 77777u == sum(d + 1, 4) + 1")
UNREACHED = LIBRARY.replace("return old_command(d, n);", "return 2;")
ALIAS = ("/* more */", "if (d[0] == 'Z' && d[1] == 'Z')\n        return name(d + 2, n - 2);")
OWN_BUFFER = ("/* more */", "char own[8];\n    if (d[0] == 'Z')\n        put(own, d, n);")
POV = b"ZZ" + b"x" * 12


def blamed(kit, data=POV):
    with kit.builds() as builds:
        fuzzing = FuzzingResources(platform_of(builds.challenge.project).engine, {}, list)
        return blame_bug(builds, rank_commits(builds.challenge), fuzzing, reproducer(builds, data))


def test_the_input_of_the_older_route_is_found_and_blamed(kit):
    kit.repo.commit({"lib.c": CHECKED})
    guilty = kit.repo.commit({"lib.c": LIBRARY})
    kit.repo.commit({"lib.c": ALIAS})
    found, pov = blamed(kit)
    assert (found.commit, pov.data[:1]) == (guilty, b"N")
    assert "old_command" in [frame.function for frame in pov.crash.stack]


@pytest.mark.slow
def test_a_route_that_replaces_the_older_one_does_not_take_the_blame(kit):
    kit.repo.commit({"lib.c": LIBRARY})
    kit.repo.commit({"lib.c": ("'N'", "'Z'")})
    found, pov = blamed(kit)
    assert (found.reason, pov.data) == ("initial", POV)
    assert "changed the way to it" in found.note


@pytest.mark.slow
def test_an_older_route_that_no_input_takes_leaves_the_commit_unknown(kit):
    kit.repo.commit({"lib.c": LOCKED})
    alias = kit.repo.commit({"lib.c": ALIAS})
    found, _ = blamed(kit)
    assert (found.commit, found.reason, found.suspects[0]) == (None, "unknown", alias)
    assert "lib.c:25" in found.note


@pytest.mark.slow
def test_a_new_caller_is_guilty_if_the_older_route_runs_the_line_without_harm(kit):
    kit.repo.commit({"lib.c": LIBRARY.replace("/* check */", "n = n % 8 + 1;")})
    guilty = kit.repo.commit({"lib.c": ALIAS})
    assert blamed(kit)[0].commit == guilty


@pytest.mark.slow
def test_an_older_route_in_java(tmp_path):
    kit = java_kit.JavaKit(tmp_path)
    guilty = kit.plant()
    alias = 'if (input.startsWith("grep ")) return "" + contains("a", input.substring(5));\n'
    kit.repo.commit({java_kit.LIB: ('return "unknown"', alias + 'return "unknown"')})
    found, pov = blamed(kit, b"grep (")
    assert (found.commit, pov.data[:5]) == (guilty, b"find ")


def crash_in(kit, *lines, allocated=(), **fields):
    """A report on the head's lines that hold these texts."""
    history = kit.open().sources["lib"]
    file = history.file(history.head, "lib.c")

    def frame(text):
        line = max(number for number, code in enumerate(file.code, 1) if text in code)
        return Frame(function=file.function_at(line).name, file="/src/lib/lib.c", line=line)

    stack, allocated = (tuple(map(frame, each)) for each in (lines, allocated))
    fields = {"kind": "heap-buffer-overflow", "access": "write", **fields}
    return Crash(tool="AddressSanitizer", stack=stack, allocated=allocated, **fields)


INNER = ("memcpy", "put(held")
BY_ALIAS = (*INNER, "name(d + 2")
BY_OLD = (*INNER, "name(d + 1", "return old_command")
HELD = {"allocated": ["malloc"]}
OWN = {"allocated": ["int handle"], "variable": "own"}


@pytest.mark.parametrize(
    ("before", "change", "stack", "memory", "bad", "routes"),
    [
        (LOCKED, ALIAS, BY_ALIAS, HELD, False, 1),
        (LIBRARY, ("'N')", "'N' || d[0] == 'Z')"), BY_OLD, HELD, False, 1),
        (UNREACHED, ALIAS, BY_ALIAS, HELD, False, 0),
        (CHECKED, ALIAS, BY_ALIAS, HELD, False, 0),
        (LIBRARY, ("n < 5", "n < 4"), BY_OLD, HELD, False, 0),
        (LIBRARY, ("/* more */", "put(0, d, n);"), ("memcpy", "put(0"), {"kind": "SEGV"}, False, 0),
        (CHECKED, (CHECK, ""), BY_OLD, HELD, True, None),
        (CHECKED, ("n > 9", "n > 10"), BY_OLD, HELD, True, None),
        (LIBRARY, ("malloc(8)", "malloc(4)"), BY_OLD, HELD, True, None),
        (LIBRARY, ("to, d, n)", "to, d, n + 1)"), BY_OLD, HELD, True, None),
        (LIBRARY, OWN_BUFFER, ("memcpy", "put(own"), OWN, True, None),
    ],
    ids=[
        *("alias", "alternative", "first caller", "older callers check", "changed condition"),
        *("null", "dropped check", "looser check", "smaller buffer", "new access", "own buffer"),
    ],
)
def test_what_the_diff_says(kit, before, change, stack, memory, bad, routes):
    kit.repo.commit({"lib.c": before})
    commit = kit.repo.commit({"lib.c": change})
    challenge, crash = kit.open(), crash_in(kit, *stack, **memory)
    analysis = DiffAnalysis(challenge, "lib", commit, crash, access_of(challenge, HEAD, crash))
    assert (analysis.makes_access_bad, None if bad else len(analysis.other_routes)) == (bad, routes)


@pytest.mark.parametrize(
    ("change", "bad"), [(("to, d, n)", "to, d, n + 1)"), True), (ALIAS, False)]
)
def test_a_fault_with_no_line_is_new_if_its_function_changed(kit, change, bad):
    kit.repo.commit({"lib.c": LIBRARY})
    commit = kit.repo.commit({"lib.c": change})
    challenge, crash = kit.open(), crash_in(kit, *BY_OLD, **HELD)
    crash = crash.replace(stack=(crash.stack[0].replace(line=0), *crash.stack[1:]))
    analysis = DiffAnalysis(challenge, "lib", commit, crash, access_of(challenge, HEAD, crash))
    assert analysis.makes_access_bad is bad


def test_an_access_is_the_same_by_any_route_but_not_on_what_another_caller_hands_over(kit):
    calls = "put(0, d, n);\n    put((char *)d, d, 9);\n    if (n) put(0, d, n);"
    kit.repo.commit({"lib.c": LIBRARY.replace(*ALIAS).replace("/* check */", calls)})
    challenge = kit.open()

    def access(*stack, **memory):
        return access_of(challenge, HEAD, crash_in(kit, *stack, **memory))

    assert access(*BY_ALIAS, **HELD) == access(*BY_OLD, **HELD) != access(*BY_OLD, **OWN)
    null = access("memcpy", "    put(0")
    assert access("memcpy", "if (n) put(0") == null != access("memcpy", "put((char")
