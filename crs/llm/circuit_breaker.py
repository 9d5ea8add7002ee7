"""Failing fast while a job has no working model."""

import hashlib
from collections.abc import Iterable

import structlog

from crs.config import ModelSettings
from crs.domain import Record
from crs.llm.messages import LlmJob, Unavailable
from crs.store.records import Key, Store

log = structlog.get_logger()

# In retry waits. Each outage in a row doubles the pause, since failed calls can cost money.
_FIRST_PAUSE = 12
_LONGEST_PAUSE = 192


class Outage(Record):
    """Why a job has no model. A change of `settings`, such as a larger budget, ends it."""

    settings: str
    reason: str
    final: bool
    until: float = 0
    pause: int = 0


_OUTAGE = Key("outage", Outage)


class CircuitBreaker:
    """Stops a job's calls for a while, or for good. Every worker sees the same state."""

    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self._store = store
        self._unit = settings.llm_retry_wait
        text = settings.model_dump_json(exclude={"llm_jobs"}) + settings.llm_key.get_secret_value()
        # Too short to confirm a guess at the key.
        self._settings = hashlib.sha256(text.encode()).hexdigest()[:6]

    def check(self, job: LlmJob) -> None:
        """Raises `Unavailable` during an outage."""
        with self._store.read() as records:
            outage = records.slot(_OUTAGE.of(job)).get()
            if outage and self._holds(outage, records.llm_calls.now()):
                raise Unavailable(outage.reason, outage.final)

    def trip(self, jobs: Iterable[LlmJob], why: Unavailable) -> None:
        tripped = []
        with self._store.write() as records:
            now = records.llm_calls.now()
            for job in jobs:
                slot = records.slot(_OUTAGE.of(job))
                old = slot.get()
                if old and self._holds(old, now) and (old.final or not why.final):
                    continue
                pause = min(_LONGEST_PAUSE, 2 * old.pause if old else _FIRST_PAUSE)
                outage = Outage(
                    settings=self._settings,
                    reason=str(why),
                    final=why.final,
                    until=now + pause * self._unit,
                    pause=pause,
                )
                slot.put(outage)
                tripped.append(job)
        if tripped:
            retry = "never" if why.final else f"{outage.until - now:.0f}s"
            log.warning("no model answers", detail=str(why), jobs=",".join(tripped), retry=retry)

    def reset(self, job: LlmJob, *, final: bool = False) -> None:
        with self._store.read() as records:
            if records.slot(_OUTAGE.of(job)).get() is None:
                return
        with self._store.write() as records:
            outage = records.slot(_OUTAGE.of(job)).get()
            if outage and (final or not outage.final):
                records.slot(_OUTAGE.of(job)).delete()

    def _holds(self, outage: Outage, now: float) -> bool:
        return outage.settings == self._settings and (outage.final or now < outage.until)
