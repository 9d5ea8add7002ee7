"""The `Engine` for a kernel."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import structlog

from crs.build.workspace.workspace import Workspace
from crs.model import BuildSpec, Crash
from crs.platforms import mutator_plan
from crs.platforms.engine import FuzzResult, FuzzRound, Observation, TargetLines
from crs.platforms.kernel import kcov, kfence_doubling, kfence_sampling
from crs.platforms.kernel.guest import Orders
from crs.platforms.kernel.initramfs import Manner, NoGuest
from crs.platforms.kernel.kfence_doubling import Faults
from crs.platforms.kernel.session import Session, Until

log = structlog.get_logger()

_KEPT_PER_BUCKET = 2
_EDGE_TABLES_KEPT = 8
_LONGEST = (1024, 1024, 4096, 1024, 65536)
# Some stretches give each input a process, in case the harness keeps state that the agent misses.
_FORKING_ROUND = 8


class KernelEngine:
    def __init__(self) -> None:
        self._edges: dict[tuple[Path, BuildSpec], mutator_plan.Edges] = {}
        self._kvm = True
        self._warned = False

    def fuzz(self, workspace: Workspace, fuzz_round: FuzzRound) -> FuzzResult:
        targets = fuzz_round.targets or [TargetLines(words=fuzz_round.dictionary)]
        steers = "steering" not in workspace.config.settings.search_without
        aimed = steers and any(target.lines for target in targets)
        plan = mutator_plan.make_plan(
            workspace, targets, self._edges_of(workspace) if aimed else {}
        )
        corpus = fuzz_round.corpus
        stored = list(corpus.read(sorted(corpus.names())) if corpus else ())
        stored.sort(key=lambda entry: len(entry[1]))
        orders = Orders(
            plan.text,
            longest=_LONGEST[fuzz_round.number % len(_LONGEST)] if fuzz_round.mutate else 0,
            manner=Manner.CALL if (fuzz_round.number + 1) % _FORKING_ROUND else Manner.FORK,
            kvm=self._kvm,
        )
        inputs = [*(data for _, data in stored), *fuzz_round.seeds, *fuzz_round.offered]
        session = Session(workspace, fuzz_round.harness, inputs, orders)
        session.on_crash = fuzz_round.on_crash or session.on_crash
        session.on_progress = fuzz_round.on_progress or session.on_progress
        session.on_new = corpus.put if corpus else session.on_new
        problem = ""
        try:
            self._run(session, fuzz_round)
        except NoGuest as failure:
            problem = str(failure)
        if corpus and session.kcov:
            for number in session.kept & set(range(len(stored), len(inputs))):
                corpus.put(inputs[number])
            # Each stretch boots and loads the corpus, and a kernel's tree gives many idle seeds.
            usual = orders.manner is Manner.CALL and not workspace.spec.patches
            if session.loaded and session.kept and usual:
                corpus.drop(name for n, (name, _) in enumerate(stored) if n not in session.kept)
        if not (problem or session.loaded or (fuzz_round.stop and fuzz_round.stop.is_set())):
            problem = "the inputs could not all be run in the time allowed"
        crashes = defaultdict(set)
        for number, key in session.crashed.items():
            crashes[key].add(session.inputs[number])
        smallest = {key: sorted(each, key=len)[:_KEPT_PER_BUCKET] for key, each in crashes.items()}
        return FuzzResult(session.progress, smallest, problem, plan.lines_of(session.reached))

    def screen(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> list[str | None]:
        session = Session(workspace, harness, inputs, Orders(kvm=self._kvm))
        with suppress(NoGuest):
            self._run(session)
        return [session.crashed.get(number) for number in range(len(inputs))]

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        if not (edges := self._edges_of(workspace)):
            return None
        session = Session(workspace, harness, inputs, Orders(count=True, kvm=self._kvm))
        with suppress(NoGuest):
            self._run(session)
        if not (session.loaded and session.kcov):
            return None
        lines = kcov.line_counts(edges, session.counts)
        return Observation(lines, frozenset(session.crashed), frozenset(session.hung))

    def stabilise(self, workspace: Workspace, harness: str, data: bytes, crash: Crash) -> bytes:
        """An input that makes the faulty calls twice, if KFENCE could hide them from KASAN."""
        if crash.tool == kfence_sampling.KFENCE:
            # Doubled, it leaves KASAN an allocation to report whichever one KFENCE takes.
            if kfence_sampling.is_certain(workspace, harness, data, kfence_sampling.KFENCE):
                return data
        elif not kfence_doubling.may_sample(workspace, crash):
            return data
        inputs = [data, *kfence_doubling.candidates(data)]
        session = Session(workspace, harness, inputs, Orders(faults=True, kvm=self._kvm))
        give_up = time.monotonic() + 2 * workspace.config.settings.pov_timeout

        def best() -> bytes | None:
            seen = {number: Faults.of(lines) for number, lines in sorted(session.faults.items())}
            if 0 not in seen or not seen[0].objects:
                return data
            return next((inputs[n] for n, each in seen.items() if each.doubles(seen[0])), None)

        # Bad writes use a guest up, and no more are booted once the answer is known.
        done = Until(lambda: time.monotonic() > give_up or bool(session.faults and best()))
        with suppress(NoGuest):
            session.run(stop=done)
        self._kvm &= session.orders.kvm
        return best() or data

    def _run(self, session: Session, fuzz_round: FuzzRound | None = None) -> None:
        session.run(
            fuzz_round.seconds if fuzz_round else 0, fuzz_round.stop if fuzz_round else None
        )
        self._kvm &= session.orders.kvm
        if session.orders.longest and session.loaded and not (session.kcov or self._warned):
            self._warned = True
            log.warning("the kernel has no KCOV, so the search has no feedback")

    def _edges_of(self, workspace: Workspace) -> mutator_plan.Edges:
        key = (workspace.challenge.scratch, workspace.spec)
        if (edges := self._edges.get(key)) is None:
            edges = kcov.list_edges(workspace)
            self._edges = dict([*self._edges.items(), (key, edges)][-_EDGE_TABLES_KEPT:])
        return edges
