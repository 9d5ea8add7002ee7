"""Cancellation: how a signal or a deadline ends every process and wait of one run.

The run's `Cancellation` is a context variable, since nearly every layer starts processes. A plain
thread would not inherit it, so threads start here, and ruff refuses any other way.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Self

from crs.errors import Stopped


class Cancellation(threading.Event):
    """Set when a run is ending. Its commands are then killed, and its waits raise `Stopped`."""

    def __init__(self) -> None:
        super().__init__()
        self.by_signal = threading.Event()

    def check(self) -> None:
        if self.is_set():
            raise Stopped

    def on_signal(self, *_: object) -> None:
        """A signal handler. It would deadlock if it met the event's lock in its own thread."""

        def cancel() -> None:
            self.by_signal.set()
            self.set()

        start_thread(cancel)

    @contextmanager
    def active(self) -> Iterator[Self]:
        """Make it the `current` one of this thread, and of the threads that this starts."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)


_current: ContextVar[Cancellation] = ContextVar("cancellation")


def current() -> Cancellation:
    """Outside any run, it is one that nobody else can set."""
    return _current.get(None) or Cancellation()


def start_thread(target: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=copy_context().run, args=(target, *args), daemon=True)
    thread.start()
    return thread


def thread_pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, initializer=_current.set, initargs=(current(),))
