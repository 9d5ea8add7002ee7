"""The share of cores: fuzzing takes every core that nothing else wants."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from crs import process
from crs.errors import Stopped


class Cores:
    """With `kept`, so many fuzzers go on whatever the work, and share their cores with it."""

    def __init__(self, count: int, kept: int = 0) -> None:
        self._kept = kept
        self._count = count
        self.working = 0
        self._lent = 0
        self._fuzzers: list[threading.Event] = []
        self.search_over = threading.Event()
        self._changed = threading.Condition()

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
        self._give_back()
        try:
            yield
        finally:
            self._take()

    def _take(self) -> None:
        with self._changed:
            try:
                while self.working >= self._count:
                    self._wait()
            finally:
                self.working += 1  # Even if stopped, since it is about to be given back.
            self._preempt()

    def _give_back(self) -> None:
        with self._changed:
            self.working -= 1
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
        return max(self._kept, self._count - self.working - self._lent)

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
        if process.halting.is_set():
            raise Stopped
        self._changed.wait(0.2)
