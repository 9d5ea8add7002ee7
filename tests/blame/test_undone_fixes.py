"""Bugs that were fixed and came back, and bugs that came with their harness."""

import json

import pytest

from crs.blame.new_code import brings_code
from crs.blame.proof import holds_when_scripted, prove
from crs.blame.single_input import blame_input
from crs.blame.undone_fixes import Tier, rank_possible_fixes
from crs.build.manager import BuildManager
from crs.challenge.challenge import Location
from crs.code.style_changes import is_restyled
from crs.code.text import tokens
from crs.commit_risk.rank import rank_commits
from crs.domain import Crash, Frame
from tests.kit import GUARD, OVERFLOW, SAFE, UNSAFE, reproducer

CHECKED = "int is_valid(const unsigned char *, unsigned long);\n" + SAFE.replace(
    "size > 8", "!is_valid(data, size)"
)
VALID = """#include "limit.h"
static int fits(unsigned long size)
{
    return size <= LIMIT;
}
int is_valid(const unsigned char *data, unsigned long size)
{
    return data[0] && fits(size);
}
"""


def blamed(kit):
    with kit.builds() as builds:
        return blame_input(builds, rank_commits(builds.challenge), reproducer(builds, OVERFLOW))


def test_a_bug_of_the_initial_commit_that_a_validator_held_off_for_a_while(kit):
    kit.repo.commit({"lib.c": CHECKED, "valid.c": VALID, "limit.h": "#define LIMIT 64\n"})
    kit.repo.commit({"limit.h": ("64", "8")})
    kit.repo.filler(2)
    guilty = kit.repo.commit({"valid.c": ("size <= LIMIT", "size / 4 <= LIMIT")})
    kit.repo.filler(2)
    assert blamed(kit).commit == guilty


def test_a_merge_that_drops_a_fix_is_guilty_and_not_the_old_commit_on_its_side(kit):
    kit.plant()
    kit.repo.git("checkout", "-qb", "side")
    kit.repo.commit({"other.txt": "side"})
    kit.repo.git("checkout", "-q", "main")
    kit.repo.commit({"lib.c": SAFE})
    kit.repo.git("merge", "--no-commit", "side")
    merge = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(1)
    assert blamed(kit).commit == merge


def test_a_slow_script_is_not_run_for_a_commit_that_only_comes_near(kit, monkeypatch):
    monkeypatch.setattr(BuildManager, "slow", True)
    kit.repo.commit({"lib.c": SAFE})
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    near = kit.repo.commit({"lib.c": ("buffer[1]", "buffer[2]"), "gone.c": "int gone;\n"})
    kit.repo.commit({"gone.c": None})
    found = blamed(kit)
    assert found.commit == guilty
    assert "1 cost too much to build" in found.note
    builds = (kit.folder / "scratch/builds.jsonl").read_text().splitlines()
    assert near not in [json.loads(build)["commit"] for build in builds]


def test_possible_fixes_are_ranked_by_how_near_they_come(kit):
    commit = kit.repo.commit
    old = CHECKED.replace("handle", "old_name").replace("malloc(8)", "malloc(ROOM)")
    files = {"valid.c": VALID, "limit.h": "#define LIMIT 64\n", "room.h": "#define ROOM 8\n"}
    commit({"old.c": old, "far.c": "int far(void)\n{\n    return 1;\n}\n", **files})
    expected = {
        commit({"old.c": ("size < 2", "size < 3")}): Tier.CLOSE,
        commit({"room.h": ("8", "9")}): Tier.CLOSE,
        commit({"valid.c": ("data[0]", "data[1]")}): Tier.CALLED,
        commit({"valid.c": ("size <= LIMIT", "size < LIMIT")}): Tier.COMPILED,
        commit({"far.c": ("1", "2")}): Tier.COMPILED,
        commit({"old.c": ("first", "second")}): Tier.COMPILED,
        commit({"old.c": ("    buffer = m", GUARD + "    buffer = m")}): Tier.UNDONE,
        commit({"old.c": (GUARD, "")}): Tier.CLOSE,
    }
    kit.repo.filler(2)
    moved = (kit.repo.path / "old.c").read_text().replace("old_name", "handle")
    commit({"old.c": None, "new.c": moved})
    history = kit.open().sources["lib"]
    stack = [Location(source="lib", path="new.c", line=14, function="handle")]
    ranked = rank_possible_fixes(
        history, history.chain(history.head), stack, lambda p: p != "NOTES.md"
    )
    assert {each.commit: each.tier for each in ranked} == expected
    assert [each.tier for each in ranked] == sorted(expected.values())


@pytest.mark.parametrize(
    ("old", "new", "restyled"),
    [
        ("if (p->q == NULL || n > 8) return;", "if (!p->q || (8 < n)) { return; }", True),
        ("for (; NULL != p; ++n)", "for (; p; n += 1)", True),
        ("if (n > 8) return;", "if (n >= 8) return;", False),
        ("if (n > 8) return;", "if (n < 8) return;", False),
        ("if (p == NULL) return;", "if (p) return;", False),
        ("free(p); use(p);", "use(p); free(p);", False),
        ("x = n++;", "x = ++n;", False),
    ],
)
def test_a_change_of_style_is_told_from_a_fix(old, new, restyled):
    assert is_restyled(tokens(old), tokens(new)) is restyled


def test_the_commit_that_brought_what_the_harness_calls_is_named_but_not_proved(kit):
    kit.repo.commit({"version.c": "int version(void) { return 1; }\n"})
    kit.repo.filler(2)
    guilty = kit.repo.commit({"lib.c": UNSAFE})
    kit.repo.filler(1)
    with kit.builds() as builds:
        pov = reproducer(builds, OVERFLOW)
        found = blame_input(builds, rank_commits(builds.challenge), pov)
        assert (found.commit, found.reason) == (guilty, None)
        assert "its parent cannot run the harness" in found.note
        assert holds_when_scripted(builds, found, pov)
        assert prove(builds, "lib", guilty, [pov]) is None


RENAMED = UNSAFE.replace("handle", "take").replace("buffer", "b").replace("size)", "n)")


@pytest.mark.parametrize(
    ("before", "new"),
    [
        ({"old.c": "int other(int a)\n{\n    return a * 2 + 1;\n}\n"}, True),
        ({"old.c": RENAMED}, False),
        ({"old.c": " ".join(RENAMED.split("\n")[2:])}, False),
        ({"old.c": "", "lib.c": UNSAFE.replace("handle", "take")}, False),
        ({"old.c": "int handle(void *data, long size) { return 0; }\n"}, False),
    ],
)
def test_code_that_the_parent_has_under_any_name_is_not_new(kit, before, new):
    kit.repo.commit(before)
    commit = kit.repo.commit({"old.c": None, "lib.c": UNSAFE})
    frame = Frame(function="handle", file="/src/lib/lib.c", line=12)
    crash = Crash(tool="AddressSanitizer", kind="heap-buffer-overflow", stack=(frame,))
    assert brings_code(kit.open(), "lib", commit, crash) is new
