from contextlib import contextmanager

import pytest

from crs.code.diff import write_diff
from crs.code.text import split_lines
from crs.commit_risk.rank import rank_commits
from crs.domain import Blame, Patch
from crs.patch.candidate_search import repair
from crs.patch.interfaces import PatchTask, Refused
from crs.patch.verify.verifier import Verifier
from crs.platforms.native.engine import LibFuzzer
from crs.store.files import Blobs
from tests.kit import GUARD, OVERFLOW, SAFE, UNSAFE, Kit, reproducer


@contextmanager
def opened(kit, guilty, pov=OVERFLOW, corpus=(b"Ca",), **settings):
    blobs = Blobs(kit.folder / "corpus", "sha1")
    for data in corpus:
        blobs.put(data)
    with kit.builds(**{"verify_fuzz_time": 3, **settings}) as builds:
        blame = Blame(source="lib", commit=guilty, reason=None)
        yield (
            builds,
            PatchTask(
                builds.challenge,
                blame,
                [reproducer(builds, pov)],
                rank_commits(builds.challenge),
                {"id_1": blobs},
            ),
        )


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("verifier"))
    with opened(kit, kit.plant(), corpus=[b"Ca", b"Zq7~"]) as (builds, task):
        yield Verifier(builds, LibFuzzer(), task)


def with_guard(text):
    new = SAFE.replace(GUARD, text + "\n")
    return Patch(source="lib", diff=write_diff("lib.c", split_lines(UNSAFE), split_lines(new)))


def test_a_right_patch_passes_every_check(verifier):
    assert len(verifier.verify(with_guard(GUARD))) == 7


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        ("if (size > 8) exit(0);", "the policy refuses it"),
        ("if (size > 8) return nonsense;", "it does not compile"),
        ("int missing(void); if (size > 8) return missing();", "the build exited"),
        ("if (size > 80) return -1;", "an input of the bug still fires"),
        ("return 0;", "failed: Ca"),
        ("if (size > 8 && size < 99) return -1;", "variants of the PoV still fires"),
        ("if (size > 8 && data[size - 1] != '?') return -1;", "fuzzing from the PoV still fires"),
    ],
)
def test_each_check_can_fail(verifier, guard, reason):
    with pytest.raises(Refused, match=reason):
        verifier.verify(with_guard(guard))


def test_a_new_crash_on_the_corpus_is_refused(verifier):
    trap = "    if (size == 4 && data[0] == 'Z') return data[size];\n    if (size < 2"
    new = SAFE.replace("    if (size < 2", trap)
    patch = Patch(source="lib", diff=write_diff("lib.c", split_lines(UNSAFE), split_lines(new)))
    with pytest.raises(Refused, match="the corpus is clean without the patch"):
        verifier.verify(patch)


def test_a_half_cure_is_found_out_and_completed(kit):
    both = SAFE.replace(
        GUARD,
        GUARD.replace("8", "8 && size % 2")
        + "    first = 0;\n"
        + GUARD.replace("8", "9 && !(size % 2)"),
    )
    kit.repo.commit({"lib.c": both})
    guilty = kit.repo.commit({"lib.c": SAFE.replace(GUARD, "    first = 0;\n")})
    with opened(kit, guilty) as (builds, task):
        result = repair(builds, LibFuzzer(), task)
    assert result.repair.patch.diff.count("+    if (size >") == 2
    assert len(result.more_inputs[0].data) % 2 == 1


def test_another_bug_in_the_same_function_does_not_fail_the_patch(kit):
    guilty = kit.plant()
    kit.repo.commit(
        {"lib.c": ("    free(", "    if (first == 'z')\n        buffer[8] = 0;\n    free(")}
    )
    with opened(kit, guilty, corpus=[b"Cz"]) as (builds, task):
        result = repair(builds, LibFuzzer(), task)
    assert "+    if (size > 8)" in result.repair.patch.diff
    assert {other.data for other in result.other_bugs} == {b"Cz"}


def test_an_older_bug_that_the_patch_uncovers_does_not_fail_it(kit):
    leaky = SAFE.replace("return -1;", "return data[1] == 'z' ? *(volatile int *)8 : -1;")
    kit.repo.commit({"lib.c": leaky})
    guilty = kit.repo.commit({"lib.c": ("size > 8", "size > 8000")})
    with opened(kit, guilty, corpus=[b"Cz" * 6]) as (builds, task):
        assert "+    if (size > 8)" in repair(builds, LibFuzzer(), task).repair.patch.diff


def test_tests_that_fail_already_are_named_as_the_cause(kit):
    kit.write("src/test/cases", "Ca 1\n")
    with opened(kit, kit.plant()) as (builds, task):
        result = repair(builds, LibFuzzer(), task).repair
    assert result.patch is None
    assert result.refusals[0].startswith("the tests fail with no patch")
