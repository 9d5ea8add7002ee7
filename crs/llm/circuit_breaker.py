"""Which jobs have no model, for now or for good. Every replica sees the same."""

import hashlib
from collections.abc import Iterable

import structlog

from crs.config import ModelSettings
from crs.llm.messages import Job, Unavailable
from crs.model import Record
from crs.store.records import Store

log = structlog.get_logger()

# In retry waits. Each outage in a row doubles the pause, since failed calls can cost money.
_FIRST_PAUSE = 12
_LONGEST_PAUSE = 192


class Closure(Record):
    """It holds only under the `settings` that met it, so a larger budget or a new key ends it."""

    settings: str
    reason: str
    final: bool
    until: float = 0
    pause: int = 0


class CircuitBreaker:
    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self._store = store
        self._unit = settings.llm_retry_wait
        text = settings.model_dump_json(exclude={"llm_jobs"}) + settings.llm_key.get_secret_value()
        # Too short to confirm a guess at the key.
        self._settings = hashlib.sha256(text.encode()).hexdigest()[:6]

    def check(self, job: Job) -> None:
        """Raises `Unavailable` if the job is closed."""
        with self._store.read() as records:
            closure = records.facts(Closure).get(f"closure:{job}")
            if closure and self._holds(closure, records.exchanges.now()):
                raise Unavailable(closure.reason, closure.final)

    def close(self, jobs: Iterable[Job], why: Unavailable) -> None:
        closed = []
        with self._store.write() as records:
            now, closures = records.exchanges.now(), records.facts(Closure)
            for job in jobs:
                old = closures.get(f"closure:{job}")
                if old and self._holds(old, now) and (old.final or not why.final):
                    continue
                pause = min(_LONGEST_PAUSE, 2 * old.pause if old else _FIRST_PAUSE)
                closure = Closure(
                    settings=self._settings,
                    reason=str(why),
                    final=why.final,
                    until=now + pause * self._unit,
                    pause=pause,
                )
                closures.put(closure, f"closure:{job}")
                closed.append(job)
        if closed:
            span = "from here on" if why.final else f"for {closure.until - now:.0f} s"
            log.warning(f"no model for {', '.join(closed)} {span}: {why}")

    def clear(self, job: Job, *, final: bool = False) -> None:
        with self._store.read() as records:
            if records.facts(Closure).get(f"closure:{job}") is None:
                return
        with self._store.write() as records:
            closure = records.facts(Closure).get(f"closure:{job}")
            if closure and (final or not closure.final):
                records.facts(Closure).delete(f"closure:{job}")

    def _holds(self, closure: Closure, now: float) -> bool:
        return closure.settings == self._settings and (closure.final or now < closure.until)
