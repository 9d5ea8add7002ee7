"""A run's time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from crs import cancellation
from crs.errors import BadInput, Stopped

# What is kept back to write the report and clear up.
_CLOSING_SECONDS = 2.0
_OPENING_SECONDS = 5.0


class Clock:
    """A run's time budget. The search gets what earlier starts have left of it.

    Work on what has been found may take the whole budget again, so that a run that was killed in
    its last minute can still be finished.
    """

    def __init__(self, budget: float, used_before: float, started: float, free: float = 0) -> None:
        """`free` is the part of `used_before` that does not count against this budget."""
        self.budget = budget
        self._free = free
        self._used_before = used_before
        self._started = started
        self._reserve = 0.0

    @property
    def used(self) -> float:
        """By every start of this run."""
        return self._used_before + time.monotonic() - self._started

    @property
    def left(self) -> float:
        """Until everything must stop."""
        closing = min(_CLOSING_SECONDS, self.budget / 10)
        return self.budget - closing - (time.monotonic() - self._started)

    @property
    def search_left(self) -> float:
        return min(self.left, self.budget + self._free - self._reserve - self.used)

    @contextmanager
    def alarm(self, at_least: float = 0) -> Iterator[None]:
        """Cancels the run at the deadline, even while its main loop is held up."""
        alarm = Timer(max(at_least, self.left), cancellation.current().set)
        alarm.daemon = True
        alarm.start()
        try:
            yield
        finally:
            alarm.cancel()

    def reserve_for(self, build_seconds: float) -> None:
        """End the search early enough to blame and patch the last thing that it finds."""
        self._reserve = min(self.budget / 4, 30 + 4 * build_seconds)


@contextmanager
def opening_in_time(budget: float, started: float) -> Iterator[None]:
    """Copying a large history can outlast a short run, before there is anything to report."""
    clock = Clock(budget, 0, started)
    try:
        with clock.alarm(at_least=_OPENING_SECONDS):
            yield
    except Stopped:
        if clock.left > 0 or cancellation.current().by_signal.is_set():
            raise
        raise BadInput("--time ran out before the challenge was opened; give it more") from None
