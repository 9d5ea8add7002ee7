"""Running a list of inputs, and then perhaps mutating them, in as many guests as it takes."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.domain import Crash
from crs.platforms.engine import Deadline, Progress
from crs.platforms.kernel import guest, initramfs
from crs.platforms.kernel.agent_log import MUTATED, AgentLog, bucket
from crs.platforms.kernel.initramfs import GuestFailed
from crs.platforms.kernel.reports import PARSERS

# The time for mutating counts from when the given inputs have been run.
_LOAD_SECONDS = 900
_MOST_FAILED_BOOTS = 3


class GuestSession:
    """Boots guests until its inputs have run.

    An input is known by its place in `inputs`, which grows by what mutation finds. `kept` added
    coverage. `crashed` has each one's bucket, and `reports` its first report if that was readable.
    """

    def __init__(
        self,
        workspace: Workspace,
        harness: str,
        inputs: Sequence[bytes],
        options: guest.GuestOptions,
    ) -> None:
        self.inputs = list(inputs)
        self.options = options
        self.crashed: dict[int, str] = {}
        self.reports: dict[int, Crash] = {}
        self.hung: set[int] = set()
        self.kept: set[int] = set()
        self.reached: set[int] = set()
        self.counts: Counter[int] = Counter()
        self.faults: dict[int, set[str]] = {}
        self.progress = Progress()
        self.loaded = self.kcov = False
        self.on_crash: Callable[[str, bytes, Crash | None], None] = lambda *_: None
        self.on_new: Callable[[bytes], object] = lambda data: None
        self.on_progress: Callable[[Progress], None] = lambda progress: None
        self._workspace = workspace
        self._harness = harness
        self._waiting = list(range(len(inputs)))

    def run(self, seconds: float = 0, stop: threading.Event | None = None) -> None:
        """Until every input has run, and then for `seconds` if it mutates. Raises `GuestFailed`."""
        files = initramfs.gather(self._workspace, self._harness)
        deadline = Deadline(_LOAD_SECONDS + seconds, lambda: bool(stop and stop.is_set()))
        failed_boots = 0
        while not deadline.is_set() and (self._waiting or self.options.longest):
            failed_boots = 0 if self._boot(files, seconds, deadline) else failed_boots + 1
            if failed_boots == _MOST_FAILED_BOOTS and not deadline.is_set():
                raise GuestFailed("the guest keeps dying before it has run an input")
        self.loaded |= not self._waiting

    def _boot(self, files: initramfs.GuestFiles, seconds: float, deadline: Deadline) -> bool:
        """Returns whether it got any further."""
        # A new guest learns the coverage again from the inputs that gave it.
        order = [*sorted(self.kept if self.options.longest else ()), *self._waiting]
        order = [n for n in dict.fromkeys(order) if n not in self.crashed and n not in self.hung]
        before, began = self.progress, time.monotonic()

        def crashed(number: int, crash: Crash | None, data: bytes) -> None:
            if number == MUTATED or 0 <= number < len(order):
                self._note_crash(self._add(data) if number == MUTATED else order[number], crash)

        def found(data: bytes) -> None:
            self.kept.add(self._add(data))
            self.on_new(data)

        def counted() -> None:
            load = self.progress.load_seconds
            if agent_log.loaded and not self.loaded:
                self.loaded, load = True, time.monotonic() - began
                if self.options.longest:
                    deadline.at = time.monotonic() + seconds
            self.progress = Progress(
                before.executions + agent_log.executions,
                max(before.coverage, agent_log.coverage),
                before.crashes + agent_log.crashes,
                load,
            )
            self.on_progress(self.progress)

        agent_log = AgentLog(crashed, found, counted)
        inputs = [self.inputs[number] for number in order]
        done = guest.boot(self._workspace, files, self.options, inputs, agent_log, deadline)
        self.kcov |= agent_log.kcov
        self.kept |= {order[n] for n in agent_log.kept if 0 <= n < len(order)}
        self.hung |= {order[n] for n in agent_log.hung if 0 <= n < len(order)}
        self.faults |= {order[n]: s for n, s in agent_log.faults.items() if 0 <= n < len(order)}
        self.reached |= agent_log.reached
        if agent_log.through is not None:
            self.counts += agent_log.counts
            self._waiting = order[agent_log.through :]
        elif agent_log.loaded and self.options.longest:
            self._waiting = []
        if agent_log.through is not None or done.ending == "stopped":
            return True
        if agent_log.up:
            return self._after_death(agent_log, order)
        if self.options.kvm:  # KVM may run a test and fail a whole kernel.
            self.options = replace(self.options, kvm=False)
            return False
        raise GuestFailed(f"the guest never booted: {done.tail(8) or 'it printed nothing'}")

    def _after_death(self, agent_log: AgentLog, order: list[int]) -> bool:
        """The kernel has panicked or hung, and the agent could not say so."""
        if (last := agent_log.running_input()) is None or not MUTATED <= last[0] < len(order):
            return False
        number = self._add(last[1]) if last[0] == MUTATED else order[last[0]]
        # The console was quiet until the oops began, so the report may lack its heading.
        console = "\n".join(agent_log.console)
        if (crash := parse(console, parsers=PARSERS)) or "Kernel panic" in console:
            self._note_crash(number, crash)
        elif self.options.one_shot:
            self.hung.add(number)
        else:
            self.options = replace(self.options, one_shot=True)
            self._waiting.append(number)
        return True

    def _add(self, data: bytes) -> int:
        self.inputs.append(data)
        return len(self.inputs) - 1

    def _note_crash(self, number: int, crash: Crash | None) -> None:
        key = bucket(crash)
        first = key not in self.crashed.values()
        self.crashed[number] = key
        if crash:
            self.reports[number] = crash
        if first:
            self.on_crash(key, self.inputs[number], crash)
