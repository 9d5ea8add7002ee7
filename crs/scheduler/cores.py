"""The share of cores: fuzzing takes every core that nothing else wants."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crs import cancellation
from crs.build.manager import CorePolicy
from crs.errors import Stopped

_LONG_SECONDS = 5


class Cores(CorePolicy):
    """A process's cores. `kept` fuzzers share theirs with other work, unless that piles up."""

    def __init__(self, count: int, kept: int = 0) -> None:
        self._kept = kept
        self._count = count
        self._workers: list[int] = []
        self._low_priority_since: dict[int, float] = {}
        self._lent = 0
        self._fuzzers: list[threading.Event] = []
        self.search_over = threading.Event()
        self._changed = threading.Condition()

    @property
    def working(self) -> int:
        return len(self._workers)

    @contextmanager
    def for_work(self) -> Iterator[None]:
        """A core for blame or patching, taken from a fuzzer if none is free."""
        try:
            self._take()
            yield
        finally:
            self._give_back()

    @contextmanager
    def idling(self) -> Iterator[None]:
        """Within `for_work`: the core is free while the work waits for something else."""
        if threading.get_ident() not in self._workers:
            yield
            return
        self._give_back()
        try:
            yield
        finally:
            self._take()

    @contextmanager
    def low_priority(self) -> Iterator[None]:
        """Once this has gone on for long, other work may share the core. Fuzzers may not."""
        me = threading.get_ident()
        outermost = me not in self._low_priority_since
        self._low_priority_since.setdefault(me, time.monotonic())
        try:
            yield
        finally:
            if outermost:
                del self._low_priority_since[me]

    def _take(self) -> None:
        with self._changed:
            try:
                while sum(map(self._blocks, self._workers)) >= self._count:
                    self._wait()
            finally:
                # Even if stopped, since it is about to be given back.
                self._workers.append(threading.get_ident())
            self._preempt()

    def _blocks(self, worker: int) -> bool:
        now = time.monotonic()
        return now - self._low_priority_since.get(worker, now) < _LONG_SECONDS

    def _give_back(self) -> None:
        with self._changed:
            self._workers.remove(threading.get_ident())
            self._changed.notify_all()

    @contextmanager
    def for_fuzzing(self) -> Iterator[threading.Event]:
        """A core that nothing else wants. The event is set when it must be given back."""
        stop = threading.Event()
        with self._changed:
            while len(self._fuzzers) >= self._spare and not self.search_over.is_set():
                self._wait()
            if self.search_over.is_set():
                raise Stopped
            self._fuzzers.append(stop)
        try:
            yield stop
        finally:
            with self._changed:
                self._fuzzers.remove(stop)
                self._changed.notify_all()

    def lend(self, count: int) -> None:
        """Leave this many cores to the other workers of the node."""
        with self._changed:
            self._lent = count
            self._preempt()
            self._changed.notify_all()

    @property
    def _spare(self) -> int:
        # With findings queued behind long builds, finishing them is worth more than finding others.
        kept = self._kept if self.working <= self._count else 0
        return max(kept, self._count - self.working - self._lent)

    def _preempt(self) -> None:
        running = [stop for stop in self._fuzzers if not stop.is_set()]
        for stop in running[self._spare :]:
            stop.set()

    def end_search(self) -> None:
        with self._changed:
            self.search_over.set()
            for stop in self._fuzzers:
                stop.set()
            self._changed.notify_all()

    def _wait(self) -> None:
        cancellation.current().check()
        self._changed.wait(0.2)
