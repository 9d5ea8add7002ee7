import math

from hypothesis import given
from hypothesis import strategies as st

from crs.domain import HEAD, BuildSpec, BuildVariant
from crs.findings.minimise import minimise, shrink
from crs.platforms.engine import FuzzRound
from crs.platforms.native.engine import LibFuzzer
from crs.store.files import Blobs
from tests.kit import INCLUDES
from tests.platforms.until import until

FUZZ = BuildSpec(variant=BuildVariant.FUZZ)
TWO_BUGS = (
    INCLUDES
    + """
int handle(const unsigned char *data, size_t size)
{
    char *volatile buffer = malloc(1);
    if (memchr(data, 'A', size))
        buffer[1] = 0;
    free(buffer);
    if (size > 20 && !memcmp(data, "a-rather-long-keyword", 21))
        return buffer[0];
    return size > 1 && data[0] > 100;
}
"""
)


def test_the_fuzzing_build_has_coverage_though_the_script_ignores_our_flags(kit):
    kit.repo.commit({"lib.c": TWO_BUGS})
    with kit.builds() as builds:
        coverage = []
        for spec in (HEAD, FUZZ):
            with builds.built(spec) as workspace:
                fuzz_round = FuzzRound("id_1", 60, seeds=[b"x"], mutate=False)
                coverage.append(LibFuzzer().fuzz(workspace, fuzz_round).progress.coverage)
    assert coverage[0] == 0
    assert coverage[1] > 0


def test_it_goes_on_past_crashes_and_shares_its_corpus(kit, tmp_path):
    kit.repo.commit({"lib.c": TWO_BUGS})
    corpus, seen = Blobs(tmp_path / "corpus", "sha1"), []
    for seed in (b"A", b"a-rather-long-keyword"):
        corpus.put(seed)
    fuzz_round = until(
        lambda progress, _: progress.crashes > 2 and progress.executions > 1000,
        FuzzRound("id_1", 0, corpus, on_progress=seen.append),
    )
    with kit.builds() as builds, builds.built(FUZZ) as workspace:
        result = LibFuzzer().fuzz(workspace, fuzz_round)
    assert {inputs[0] for inputs in result.crashes.values()} >= {b"A", b"a-rather-long-keyword"}
    assert result.problem == ""
    assert result.progress.crashes > 2
    assert seen[-1].executions == result.progress.executions > 2
    assert len(corpus.names()) > 2


def test_a_harness_that_cannot_start_is_a_problem_and_not_a_clean_run(kit):
    kit.plant()
    with kit.builds() as builds, builds.built(FUZZ) as workspace:
        (workspace.root / "out/harness").unlink()
        assert "No such file" in LibFuzzer().fuzz(workspace, FuzzRound("id_1", 60)).problem


def test_minimising_does_not_slip_to_another_bug(kit):
    kit.repo.commit({"lib.c": TWO_BUGS.replace("memchr(data, 'A', size)", "size == 3")})
    with kit.builds() as builds, builds.built(HEAD) as workspace:
        small = minimise(LibFuzzer(), workspace, "id_1", b"a-rather-long-keyword" + b"." * 200, 120)
    assert small == b"a-rather-long-keyword"


@given(st.binary(min_size=1, max_size=200), st.data())
def test_shrinking_ends_where_no_byte_can_go(data, draw):
    needed = draw.draw(st.sets(st.sampled_from(data), max_size=4))
    small = shrink(data, lambda candidates: [needed <= set(c) for c in candidates], math.inf)
    assert needed <= set(small)
    assert len(small) == max(1, len(needed))
