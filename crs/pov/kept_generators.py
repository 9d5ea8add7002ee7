"""A model's generators that go on feeding the fuzzer, a batch a round, while that pays."""

import hashlib
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import structlog
from pydantic import Field

from crs.build.manager import BuildManager
from crs.domain import Record
from crs.platforms.engine import FuzzResult, FuzzRound
from crs.pov.generator_sandbox import generate
from crs.store.files import Blobs
from crs.store.records import Key, Store

log = structlog.get_logger()

_BATCH = 500
_SECONDS = 10
_MOST_IDLE = 4
_OVERRUN_SECONDS = 60
# Coverage that varies from run to run makes old inputs look new for ever.
_MOST_BATCHES = 100


class KeptGenerator(Record):
    """A program and how it has done. `code` is its blob.

    `idle` counts the batches that were begun since one added to the corpus. A batch counts from its
    start, so that many cores do not all try a useless program at once.
    """

    code: str
    batches: int = 0
    idle: int = 0
    added: int = 0
    failed: bool = False

    @property
    def live(self) -> bool:
        return not self.failed and self.idle < _MOST_IDLE and self.batches < _MOST_BATCHES


class KeptGenerators(Record):
    """A harness's generators, by the commit that each aims at. That of its seeds is under ''."""

    by_commit: dict[str, KeptGenerator] = Field(default_factory=dict)

    def having(self, commit: str, generator: KeptGenerator) -> "KeptGenerators":
        return KeptGenerators(by_commit=self.by_commit | {commit: generator})


KEPT_GENERATORS = Key("kept_generators", KeptGenerators)


@dataclass(frozen=True)
class _Batch:
    """What one generator made for one fuzzing round, less what the corpus had already."""

    harness: str
    commit: str
    code: str
    inputs: list[bytes]


def has_more(builds: BuildManager, code: str, made: Collection[bytes]) -> bool:
    """Whether its first batch would hold any input besides those that it has `made`."""
    return not set(made).issuperset(generate(builds, code, _BATCH, _SECONDS, seed=1).inputs)


def keep(store: Store, harness: str, commit: str, code: str) -> None:
    """It replaces the commit's last one. A conversation that is replayed changes nothing."""
    blob = store.blobs.put(code.encode(errors="replace"))
    with store.write() as records:
        slot = records.slot(KEPT_GENERATORS.of(harness))
        kept = slot.get_or_empty()
        if commit not in kept.by_commit or kept.by_commit[commit].code != blob:
            slot.put(kept.having(commit, KeptGenerator(code=blob)))


def fed_round(
    store: Store,
    builds: BuildManager,
    fuzz: Callable[[FuzzRound], FuzzResult],
    fuzz_round: FuzzRound,
    solved: Collection[str | None],
) -> FuzzResult:
    """Run a round, and offer it a batch if a generator is due. None is for a `solved` commit."""
    corpus = fuzz_round.corpus
    if not (corpus and (batch := _next_batch(store, builds, fuzz_round.harness, corpus, solved))):
        return fuzz(fuzz_round)
    began = time.monotonic()
    result = fuzz(replace(fuzz_round, offered=[*fuzz_round.offered, *batch.inputs]))
    whole = not (fuzz_round.stop and fuzz_round.stop.is_set())
    # Inputs that hang or flood may fail a round, which must not count against the harness.
    failed = bool(batch.inputs and result.problem)
    # Each input that meets a known bug costs a restart, and on a kernel a boot.
    slow = time.monotonic() - began > 2 * fuzz_round.seconds + _OVERRUN_SECONDS
    names = corpus.names()
    added = sum(_name(data) in names for data in batch.inputs)
    _record_batch(store, batch, added, whole=whole, failed=failed or (slow and not added))
    return replace(result, problem="") if failed else result


def _next_batch(
    store: Store,
    builds: BuildManager,
    harness: str,
    corpus: Blobs,
    solved: Collection[str | None],
) -> _Batch | None:
    """From the generator that has been idle least."""

    def due(kept: KeptGenerators) -> str | None:
        live = {sha: g for sha, g in kept.by_commit.items() if g.live and sha not in solved}
        return min(live, key=lambda sha: (live[sha].idle, live[sha].batches), default=None)

    key = KEPT_GENERATORS.of(harness)
    # Most rounds have none, and those take no turn to write.
    with store.read() as records:
        if due(records.slot(key).get_or_empty()) is None:
            return None
    with store.write() as records:
        if (commit := due(kept := records.slot(key).get_or_empty())) is None:
            return None
        old = kept.by_commit[commit]
        new = old.replace(batches=old.batches + 1, idle=old.idle + 1)
        records.slot(key).put(kept.having(commit, new))
    code = "".join(data.decode(errors="replace") for _, data in store.blobs.read([new.code]))
    made = generate(builds, code, _BATCH, _SECONDS, seed=new.batches)
    names = corpus.names()
    return _Batch(harness, commit, new.code, [d for d in made.inputs if _name(d) not in names])


def _record_batch(store: Store, batch: _Batch, added: int, *, whole: bool, failed: bool) -> None:
    """After its round, which may not have been `whole`. `added` of its inputs gave coverage."""
    with store.write() as records:
        slot = records.slot(KEPT_GENERATORS.of(batch.harness))
        kept = slot.get_or_empty()
        if (old := kept.by_commit[batch.commit]).code != batch.code:
            return
        idle = 0 if added else old.idle if whole else max(0, old.idle - 1)
        new = old.replace(idle=idle, added=old.added + added, failed=old.failed or failed)
        slot.put(kept.having(batch.commit, new))
    log.debug("a generator fed the fuzzer", commit=batch.commit[:10], added=added, live=new.live)


def _name(data: bytes) -> str:
    """An input's name in a corpus."""
    return hashlib.sha1(data).hexdigest()
