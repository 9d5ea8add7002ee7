"""The share of cores: fuzzing takes every core that nothing else wants."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from crs import process
from crs.errors import Stopped


class Cores:
    def __init__(self, count: int) -> None:
        self._count = count
        self.working = 0
        self._lent = 0
        self._fuzzers: list[threading.Event] = []
        self._search_over = False
        self._changed = threading.Condition()

    @contextmanager
    def for_work(self) -> Iterator[None]:
        """A core for blame or patching, taken from a fuzzer if none is free."""
        with self._changed:
            while self.working >= self._count:
                self._wait()
            self.working += 1
            self._preempt()
        try:
            yield
        finally:
            with self._changed:
                self.working -= 1
                self._changed.notify_all()

    @contextmanager
    def for_fuzzing(self) -> Iterator[threading.Event]:
        """A core that nothing else wants. The event is set when it must be given back."""
        stop = threading.Event()
        with self._changed:
            while len(self._fuzzers) >= self._spare and not self._search_over:
                self._wait()
            if self._search_over:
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
        return max(0, self._count - self.working - self._lent)

    def _preempt(self) -> None:
        running = [stop for stop in self._fuzzers if not stop.is_set()]
        for stop in running[self._spare :]:
            stop.set()

    def end_search(self) -> None:
        with self._changed:
            self._search_over = True
            for stop in self._fuzzers:
                stop.set()
            self._changed.notify_all()

    def _wait(self) -> None:
        if process.halting.is_set():
            raise Stopped
        self._changed.wait(0.2)
