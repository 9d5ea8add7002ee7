"""The engine for the kernel."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from threading import Event

import structlog

from crs.build.workspace.workspace import Workspace
from crs.domain import Crash
from crs.platforms.engine import Deadline, FuzzResult, FuzzRound, Observation
from crs.platforms.kernel import kcov, kfence_sampling, repeated_fault
from crs.platforms.kernel.guest import GuestOptions
from crs.platforms.kernel.initramfs import GuestFailed, RunMode
from crs.platforms.kernel.repeated_fault import Faults
from crs.platforms.kernel.session import GuestSession
from crs.platforms.mutator_plan import make_plan

log = structlog.get_logger()

_KEPT_PER_BUCKET = 2
_LONGEST = (1024, 1024, 4096, 1024, 65536)
# Some rounds give each input a process, in case the harness keeps state that the agent misses.
_FORKING_ROUND = 8


class KernelEngine:
    """An `Engine` and `Stabiliser` that runs the harness in QEMU guests, with KCOV."""

    def __init__(self) -> None:
        self._kvm = True
        self._warned = False

    def fuzz(self, workspace: Workspace, fuzz_round: FuzzRound) -> FuzzResult:
        plan = make_plan(workspace, fuzz_round.steering, lambda: kcov.list_edges(workspace))
        corpus = fuzz_round.corpus
        stored = list(corpus.read(sorted(corpus.names())) if corpus else ())
        stored.sort(key=lambda entry: len(entry[1]))
        options = GuestOptions(
            plan.text,
            longest=_LONGEST[fuzz_round.number % len(_LONGEST)] if fuzz_round.mutate else 0,
            mode=RunMode.CALL if (fuzz_round.number + 1) % _FORKING_ROUND else RunMode.FORK,
            kvm=self._kvm,
        )
        inputs = [*(data for _, data in stored), *fuzz_round.seeds, *fuzz_round.offered]
        session = GuestSession(workspace, fuzz_round.harness, inputs, options)
        session.on_crash = fuzz_round.on_crash
        session.on_progress = fuzz_round.on_progress
        session.on_new = corpus.put if corpus else session.on_new
        problem = ""
        try:
            self._run(session, fuzz_round.seconds, fuzz_round.stop)
        except GuestFailed as failure:
            problem = str(failure)
        if corpus and session.kcov:
            for number in session.kept & set(range(len(stored), len(inputs))):
                corpus.put(inputs[number])
            # Each round boots and loads the corpus, and a kernel's tree gives many idle seeds.
            usual = options.mode is RunMode.CALL and not workspace.spec.patches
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
        session = GuestSession(workspace, harness, inputs, GuestOptions(kvm=self._kvm))
        with suppress(GuestFailed):
            self._run(session)
        return [session.crashed.get(number) for number in range(len(inputs))]

    def observe(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes]
    ) -> Observation | None:
        if not (edges := kcov.list_edges(workspace)):
            return None
        session = GuestSession(workspace, harness, inputs, GuestOptions(count=True, kvm=self._kvm))
        with suppress(GuestFailed):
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
        elif not repeated_fault.may_sample(workspace, crash):
            return data
        inputs = [data, *repeated_fault.candidates(data)]
        session = GuestSession(workspace, harness, inputs, GuestOptions(faults=True, kvm=self._kvm))

        def best() -> bytes | None:
            seen = {number: Faults.of(lines) for number, lines in sorted(session.faults.items())}
            if 0 not in seen or not seen[0].objects:
                return data
            return next((inputs[n] for n, each in seen.items() if each.doubles(seen[0])), None)

        # Bad writes use a guest up, and no more are booted once the answer is known.
        seconds = 2 * workspace.config.settings.pov_timeout
        with suppress(GuestFailed):
            self._run(session, stop=Deadline(seconds, lambda: bool(session.faults and best())))
        return best() or data

    def _run(self, session: GuestSession, seconds: float = 0, stop: Event | None = None) -> None:
        session.run(seconds, stop)
        self._kvm &= session.options.kvm
        if session.options.longest and session.loaded and not (session.kcov or self._warned):
            self._warned = True
            log.warning("the kernel has no KCOV, so the search has no feedback")
