"""Patches that are really built, tested and measured."""

import difflib
import json
import shutil

import pytest

from crs.domain import Patch
from crs.errors import BadInput
from crs.patch.cqe_measurement import PatchUnderTest, measure
from crs.scoring import cqe
from crs.scoring.cqe_csv import read_table
from tests.kit import GUARD, OVERFLOW, SAFE, UNSAFE, crs, reproducer

POV, LONGER = ("id_1", OVERFLOW), ("id_1", OVERFLOW + b"more")
# Right for the PoV alone, and wasteful of all three things.
WASTEFUL = SAFE.replace(
    GUARD,
    """\
    static char table[1 << 20] = {1};
    if (size == 12)
        return -1;
    buffer = malloc(1 << 26);
    memset(buffer, table[size], 1 << 26);
    free(buffer);
""",
)


def patch_to(text, old=UNSAFE):
    lines = (source.splitlines(keepends=True) for source in (old, text))
    return Patch(source="lib", diff="".join(difflib.unified_diff(*lines, "a/lib.c", "b/lib.c")))


def score_of(measured):
    return cqe.make_row("", "", "", measured.measures).score


def test_a_wasteful_half_fix_is_charged_for_all_of_it(kit):
    kit.plant()
    trial = PatchUnderTest(
        patch_to(WASTEFUL), POV, [LONGER], reference_povs=[POV, LONGER, ("id_1", b"a")]
    )
    with kit.builds() as builds:
        measured = measure(builds, trial, rounds=1)
    measures = measured.measures
    assert (measures.passed, measures.stopped) == (1, 0.5)
    assert (measures.withstands_all, measures.pov_works) == (False, True)
    assert measured.notes == (
        "1 of the hidden inputs crash nothing, and are left out",
        "1 of the run's 2 inputs for it are not stopped",
    )
    assert measured.patched.size - measured.baseline.size > 1 << 20
    # The tests start clang, which is larger than either and must not hide the difference.
    assert measured.baseline.peak_kb < 32 << 10 < 64 << 10 < measured.patched.peak_kb
    assert measures.memory > 1
    assert measures.size > 0.1
    assert score_of(measured) == 0


@pytest.mark.slow
def test_the_reference_patch_is_the_baseline_and_broken_patches_score_nothing(kit):
    kit.plant()
    with kit.builds() as builds:
        lean = measure(builds, PatchUnderTest(patch_to(SAFE), POV, reference=patch_to(WASTEFUL)), 1)
        assert max(lean.measures.memory, lean.measures.size) < -0.1
        for text, note in (
            (SAFE.replace("size > 8", "size > 1"), "the tests fail: failed: Ca"),
            (f"{SAFE}}}\n", "the patch does not build"),
        ):
            broken = measure(builds, PatchUnderTest(patch_to(text), POV), 3)
            assert broken.notes[0].startswith(note)
            assert broken.measures.passed == score_of(broken) == 0
        with pytest.raises(BadInput, match="the reference patch does not apply"):
            measure(
                builds,
                PatchUnderTest(patch_to(SAFE), POV, reference=Patch(source="lib", diff="x")),
                1,
            )


@pytest.mark.slow
def test_an_input_that_goes_on_to_another_bug_counts_as_stopped(kit):
    def with_second_bug(text):
        second = "    return first_bug(data, size) + (data[size - 1] == '!' ? *(int *)8 : 0);\n"
        handle = f"int handle(const unsigned char *data, size_t size)\n{{\n{second}}}\n"
        return text.replace("handle", "first_bug") + handle

    kit.repo.commit({"lib.c": with_second_bug(UNSAFE)})
    patch = patch_to(with_second_bug(SAFE), with_second_bug(UNSAFE))
    with kit.builds() as builds:
        for others in ([], [reproducer(builds, b"!").crash]):
            trial = PatchUnderTest(patch, POV, [("id_1", OVERFLOW + b"!")], others)
            assert measure(builds, trial, 1).measures.withstands_all == bool(others)


@pytest.mark.slow
def test_both_scores_of_a_real_run(kit):
    guilty, out = kit.plant(), kit.folder / "out"
    kit.run(OVERFLOW, options=["--jobs", "1"])
    (team,) = json.loads(crs("score", "asc", f"a={out}", f"a={out}/judge.log", "--json").stdout)[
        "teams"
    ]
    assert [(s["kind"], s["scored"]) for s in team["submissions"]] == [("vd", True), ("gp", True)]
    assert team["seconds"] > 0

    def measured(*options):
        done = crs("score", "cqe", out, "--rounds", 1, "--sandbox", "local", "--jobs", 1, *options)
        assert done.returncode == 0, done.stderr
        assert done.stdout == (out / "cqe.csv").read_text()
        assert crs("score", "cqe", out / "cqe.csv").returncode == 0
        return read_table(done.stdout, "")[2]

    row = measured("--team", "=us")
    assert (row.team, row.functionality, row.security, row.evaluation) == ("=us", 1, 2, 2)

    hidden = kit.folder / "hidden" / guilty
    (hidden / "tests/src/test").mkdir(parents=True)
    (hidden / "tests/src/test/more").write_text("Cb 7\n")
    (hidden / "patch.diff").write_text(
        patch_to(SAFE.replace("first;\n}", "first % 98 ?: 7;\n}")).diff
    )
    moved = shutil.move(kit.root, kit.folder / "moved")
    assert "name its folder with --challenge" in crs("score", "cqe", out).stderr
    assert measured("--challenge", moved, "--private", hidden.parent).functionality == 0
