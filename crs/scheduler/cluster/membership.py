"""A worker's place in the cluster: its heartbeat, and what it learns with each beat."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
from sqlalchemy.exc import SQLAlchemyError

from crs import cancellation
from crs.domain import Role, WorkerRecord
from crs.errors import Replaced
from crs.scheduler.cores import Cores
from crs.store.roster import Roster

log = structlog.get_logger()

_BEATS_PER_LEASE = 10


class Membership:
    """A worker's lease. One that is silent for so long is retired, and can then write nothing."""

    def __init__(self, roster: Roster, cores: Cores, lease: float) -> None:
        self.roster = roster
        self.members: list[WorkerRecord] = []
        self.replaced = False
        self._cores = cores
        self._lease = lease
        self._last_beat = self._steady_since = time.monotonic()

    @property
    def live(self) -> list[WorkerRecord]:
        return [member for member in self.members if not member.retired]

    @property
    def schedules(self) -> bool:
        """The longest-serving triage worker runs the scheduler, while its lease surely holds."""
        first = next((m.id for m in self.live if m.role is Role.TRIAGE), None)
        return first == self.roster.me and time.monotonic() - self._last_beat < self._lease

    @contextmanager
    def joined(self, role: Role, node: str, jobs: int) -> Iterator[None]:
        self.roster.join(role, node, jobs)
        leaving = threading.Event()
        thread = cancellation.start_thread(self._beat_until, leaving)
        try:
            yield
        finally:
            leaving.set()
            thread.join(self._lease)
            with suppress(SQLAlchemyError):
                self.roster.leave()

    def _beat_until(self, leaving: threading.Event) -> None:
        while True:
            try:
                self._beat()
            except Replaced:
                self.replaced = True
                cancellation.current().set()
                return
            except SQLAlchemyError:
                self._steady_since = time.monotonic()
            if leaving.wait(self._lease / _BEATS_PER_LEASE):
                return

    def _beat(self) -> None:
        began = time.monotonic()
        self.roster.beat(self._cores.working)
        if time.monotonic() - self._last_beat > self._lease / 2:
            self._steady_since = time.monotonic()
        self._last_beat = began
        # After an outage of the database everyone looks silent, so each first gets a whole lease.
        if began - self._steady_since > self._lease:
            for name in self.roster.retire_silent(self._lease):
                log.warning("retired a silent worker", retired=name)
        self.members = self.roster.members()
        self._cores.lend(cores_owed(self.live, self.roster.me))


def cores_owed(live: list[WorkerRecord], me: str) -> int:
    """A fuzz worker's part of the cores that the other workers of its node are building with."""
    node = next((member.node for member in live if member.id == me), None)
    neighbours = [member for member in live if member.node == node]
    fuzzers = [member.id for member in neighbours if member.role is Role.FUZZ]
    if me not in fuzzers:
        return 0
    each, spare = divmod(sum(member.busy for member in neighbours), len(fuzzers))
    return each + (fuzzers.index(me) < spare)
