"""Running a list of inputs, and then perhaps mutating them, in as many guests as it takes."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from crs.build.workspace.workspace import Workspace
from crs.crash.parse import parse
from crs.model import Crash
from crs.platforms.engine import Progress
from crs.platforms.kernel import guest, initramfs
from crs.platforms.kernel.agent_log import MUTATED, Listener, bucket
from crs.platforms.kernel.initramfs import NoGuest
from crs.platforms.kernel.reports import PARSERS

# The time for mutating counts from when the given inputs have been run.
_LOAD_SECONDS = 900
_BARREN_BOOTS = 3


class _Deadline(threading.Event):
    def __init__(self, seconds: float, outer: threading.Event | None) -> None:
        super().__init__()
        self.at = time.monotonic() + seconds
        self._outer = outer

    def is_set(self) -> bool:
        return time.monotonic() > self.at or bool(self._outer and self._outer.is_set())


class Until(threading.Event):
    """Set as soon as a condition holds."""

    def __init__(self, condition: Callable[[], bool]) -> None:
        super().__init__()
        self._condition = condition

    def is_set(self) -> bool:
        return self._condition()


class Session:
    """Inputs are known by their place in `inputs`, which grows by what mutation finds.

    `kept` are those that added coverage. `crashed` has each one's bucket, and `reports` its first
    report where that could be read.
    """

    def __init__(
        self, workspace: Workspace, harness: str, inputs: Sequence[bytes], orders: guest.Orders
    ) -> None:
        self.inputs = list(inputs)
        self.orders = orders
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
        """Until every input has run, and then for `seconds` if it mutates. Raises `NoGuest`."""
        kit = initramfs.gather(self._workspace, self._harness)
        deadline, barren = _Deadline(_LOAD_SECONDS + seconds, stop), 0
        while not deadline.is_set() and (self._waiting or self.orders.longest):
            barren = 0 if self._boot(kit, seconds, deadline) else barren + 1
            if barren == _BARREN_BOOTS and not deadline.is_set():
                raise NoGuest("the guest keeps dying before it has run an input")
        self.loaded |= not self._waiting

    def _boot(self, kit: initramfs.Kit, seconds: float, deadline: _Deadline) -> bool:
        """Returns whether it got any further."""
        # A new guest learns the coverage again from the inputs that gave it.
        order = [*sorted(self.kept if self.orders.longest else ()), *self._waiting]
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
            if heard.loaded and not self.loaded:
                self.loaded, load = True, time.monotonic() - began
                if self.orders.longest:
                    deadline.at = time.monotonic() + seconds
            self.progress = Progress(
                before.executions + heard.executions,
                max(before.coverage, heard.coverage),
                before.crashes + heard.crashes,
                load,
            )
            self.on_progress(self.progress)

        heard = Listener(crashed, found, counted)
        inputs = [self.inputs[number] for number in order]
        done = guest.boot(self._workspace, kit, self.orders, inputs, heard, deadline)
        self.kcov |= heard.kcov
        self.kept |= {order[n] for n in heard.kept if 0 <= n < len(order)}
        self.hung |= {order[n] for n in heard.hung if 0 <= n < len(order)}
        self.faults |= {order[n]: s for n, s in heard.faults.items() if 0 <= n < len(order)}
        self.reached |= heard.reached
        if heard.through is not None:
            self.counts += heard.counts
            self._waiting = order[heard.through :]
        elif heard.loaded and self.orders.longest:
            self._waiting = []
        if heard.through is not None or done.ending == "stopped":
            return True
        if heard.up:
            return self._after_death(heard, order)
        if self.orders.kvm:  # KVM may run a test and fail a whole kernel.
            self.orders = replace(self.orders, kvm=False)
            return False
        raise NoGuest(f"the guest never booted: {done.tail(8) or 'it printed nothing'}")

    def _after_death(self, heard: Listener, order: list[int]) -> bool:
        """The kernel has panicked or hung, and the agent could not say so."""
        if (in_hand := heard.in_hand()) is None or not MUTATED <= in_hand[0] < len(order):
            return False
        number = self._add(in_hand[1]) if in_hand[0] == MUTATED else order[in_hand[0]]
        # The console was quiet until the oops began, so the report may lack its heading.
        console = "\n".join(heard.console)
        if (crash := parse(console, parsers=PARSERS)) or "Kernel panic" in console:
            self._note_crash(number, crash)
        elif self.orders.careful:
            self.hung.add(number)
        else:
            self.orders = replace(self.orders, careful=True)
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
