import pytest

from crs.domain import Crash, Frame
from crs.findings.same_bug import PatchEffect, Similarity, is_same_bug, similarity


def stack(*places):
    """Each is a function and a line, as in `put:3`."""
    pairs = (place.split(":") for place in places)
    return tuple(Frame(function=name, file="/src/a.c", line=int(line)) for name, line in pairs)


def crash(*places, kind="heap-buffer-overflow", allocated=(), freed=(), **more):
    return Crash(
        tool="AddressSanitizer",
        kind=kind,
        stack=stack(*places),
        allocated=stack(*allocated),
        freed=stack(*freed),
        **more,
    )


NAME = crash("put:3", "name:9", "parse:30", allocated=["name:8", "parse:30"], region=8)
NULL = crash("length:2", "name:9", kind="SEGV")
FREED = {"kind": "heap-use-after-free", "allocated": ["make:1"], "freed": ["drop:5", "close:7"]}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (NAME, NAME.replace(size=40), Similarity.SAME_STACK),
        # Another route to the same buffer.
        (
            NAME,
            crash("put:3", "name:9", "alias:40", allocated=["name:8", "alias:40"], region=8),
            Similarity.SAME_OBJECT,
        ),
        (crash("get:1", **FREED), crash("show:2", **FREED), Similarity.SAME_OBJECT),
        # One helper, and each caller's own buffer.
        (NAME, crash("put:3", "title:20", allocated=["title:19"], region=8), Similarity.RELATED),
        # One allocator for everything does not make two buffers one.
        (
            crash("a:1", allocated=["pool:1", "wrap:2", "a:0"], region=8),
            crash("b:1", allocated=["pool:1", "wrap:2", "b:0"], region=24),
            Similarity.DIFFERENT,
        ),
        (NAME, crash("put:3", "name:9", kind="SEGV"), Similarity.SAME_LINE),
        (NULL, crash("length:2", "title:20", kind="SEGV"), Similarity.SAME_LINE),
        (NULL, crash("length:6", "name:9", kind="SEGV"), Similarity.RELATED),
        (NAME, crash("ratio:14", "parse:31", kind="FPE"), Similarity.DIFFERENT),
        (
            crash("a:1", "b:2", "a:1", "b:2", kind="stack-overflow"),
            crash("c:1", "c:1", "c:1", kind="stack-overflow"),
            Similarity.RELATED,
        ),
    ],
)
def test_likeness(one, other, expected):
    assert similarity(one, other) is similarity(other, one) is expected


@pytest.mark.parametrize("effect", PatchEffect)
def test_a_later_commits_use_of_an_old_helper_is_its_own_bug_whatever_cures_it(effect):
    for alike in (Similarity.DIFFERENT, Similarity.RELATED, Similarity.SAME_LINE):
        assert not is_same_bug(alike, same_origin=False, effect=effect)


def test_one_commit_is_not_enough_to_make_two_crashes_one_bug():
    verdicts = {
        c: is_same_bug(Similarity.DIFFERENT, same_origin=True, effect=c) for c in PatchEffect
    }
    assert verdicts == {
        PatchEffect.NONE: False,
        PatchEffect.CODE_REMOVED: False,
        PatchEffect.FIXED: True,
    }


def test_a_new_route_to_the_same_memory_is_the_old_bug_only_if_its_patch_cures_it():
    assert is_same_bug(Similarity.SAME_OBJECT, same_origin=False, effect=PatchEffect.FIXED)
    assert not is_same_bug(Similarity.SAME_OBJECT, same_origin=False, effect=PatchEffect.NONE)
