"""A model's generators in the rounds of a real fuzzer."""

from contextlib import closing
from functools import partial
from threading import Event

import pytest

from crs.domain import BuildSpec, BuildVariant
from crs.platforms.engine import FuzzResult, FuzzRound, Progress
from crs.platforms.registry import platform_of
from crs.pov.kept_generators import KEPT_GENERATORS, fed_round, keep
from crs.store.files import Blobs
from crs.store.records import Store
from tests.java_kit import LIB, JavaKit
from tests.sealed import endless, sealed_kit

PLAIN = endless("seal(b'P' + random.randbytes(4))")
HASHED = """\
package lib;

public class Lib {
    public static String handle(String input) throws Exception {
        if (input.length() > 30 && input.substring(3).hashCode() % 2 == 0) {
            return input.trim();
        }
        return "unknown";
    }
}
"""


class Rounds:
    """Rounds that only run their inputs, so that all that they find is the generator's."""

    def __init__(self, builds, folder, store):
        self.builds, self.store, self.corpus = builds, store, Blobs(folder / "corpus", "sha1")
        self.offered = []

    def run(self, solved=(), result=None, **fields):
        def fuzz(workspace, fuzz_round):
            self.offered.append(set(fuzz_round.offered))
            engine = platform_of(self.builds.challenge.project).engine
            return result or engine.fuzz(workspace, fuzz_round)

        fuzz_round = FuzzRound("id_1", 1, self.corpus, mutate=False, **fields)
        with self.builds.built(BuildSpec(variant=BuildVariant.FUZZ)) as workspace:
            return fed_round(self.store, self.builds, partial(fuzz, workspace), fuzz_round, solved)

    @property
    def generator(self):
        with self.store.read() as records:
            return records.slot(KEPT_GENERATORS.of("id_1")).require().by_commit["c1"]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    with sealed_kit(tmp_path_factory.mktemp("kept"))[0].builds() as builds:
        yield builds


@pytest.fixture
def store(tmp_path):
    with closing(Store.in_folder(tmp_path / "store")) as store:
        yield store


@pytest.fixture
def rounds(builds, tmp_path, store):
    return Rounds(builds, tmp_path, store)


def test_it_feeds_new_inputs_each_round_until_they_add_nothing(rounds):
    keep(rounds.store, "id_1", "c1", PLAIN)
    for _ in range(6):
        rounds.run()
    assert [len(batch) for batch in rounds.offered] == [500] * 5 + [0]
    assert len(set().union(*rounds.offered)) == 2500
    assert 0 < rounds.generator.added == len(rounds.corpus.names()) < 5
    keep(rounds.store, "id_1", "c1", PLAIN)
    assert not rounds.generator.live


def test_a_rare_input_that_crashes_is_found_and_a_solved_commit_gets_no_more(rounds):
    keep(
        rounds.store,
        "id_1",
        "c1",
        endless("seal(b'N' + b'x' * (2 + random.randrange(100) // 99 * 9))"),
    )
    assert rounds.run().crashes
    rounds.run(solved={"c1"})
    assert rounds.offered[-1] == set()


def test_a_round_that_is_cut_short_is_not_held_against_it_and_a_failed_one_is(rounds):
    keep(rounds.store, "id_1", "c1", PLAIN)
    (stop := Event()).set()
    rounds.run(result=FuzzResult(Progress()), stop=stop)
    assert rounds.generator.idle == 0
    broken = FuzzResult(Progress(), problem="it timed out")
    assert [rounds.run(result=broken).problem for _ in range(2)] == ["", "it timed out"]
    assert not rounds.generator.live


def test_one_that_holds_up_a_round_for_nothing_is_dropped_at_once(rounds, monkeypatch):
    monkeypatch.setattr("crs.pov.kept_generators._OVERRUN_SECONDS", -10)
    keep(rounds.store, "id_1", "c1", PLAIN)
    rounds.run(result=FuzzResult(Progress()))
    assert (rounds.generator.batches, rounds.generator.live) == (1, False)


@pytest.mark.slow
def test_jazzer_keeps_the_inputs_that_add_coverage(tmp_path, store):
    kit = JavaKit(tmp_path)
    kit.repo.commit({LIB: HASHED})
    keep(store, "id_1", "c1", endless("random.randbytes(20).hex().encode()"))
    with kit.builds() as builds:
        rounds = Rounds(builds, tmp_path, store)
        assert not rounds.run().problem
        assert 0 < (added := rounds.generator.added) < 10
        rounds.run()
    assert (rounds.generator.added, rounds.generator.idle) == (added, 1)
