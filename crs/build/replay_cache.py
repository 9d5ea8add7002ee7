"""The latest replays. Stages ask the same of a build again, and a JVM or a guest takes seconds."""

import hashlib
import threading
from collections.abc import Sequence

from cachetools import FIFOCache

from crs.domain import Outcome, Replay


class ReplayCache:
    """Replays by build, harness and input. It is safe to share between threads."""

    def __init__(self) -> None:
        self._replays = FIFOCache[tuple[str, str, bytes], Replay](256)
        self._lock = threading.Lock()

    def note(
        self, build: str, harness: str, inputs: Sequence[bytes], replays: Sequence[Replay]
    ) -> None:
        """What could not run is not kept, since the machine may have been the cause."""
        with self._lock:
            for data, replay in zip(inputs, replays, strict=True):
                self._replays.pop(key := _key(build, harness, data), None)
                if replay.outcome is not Outcome.COULD_NOT_RUN:
                    self._replays[key] = replay

    def of(self, build: str, harness: str, inputs: Sequence[bytes]) -> dict[bytes, Replay]:
        with self._lock:
            found = ((data, self._replays.get(_key(build, harness, data))) for data in inputs)
            return {data: replay for data, replay in found if replay}


def _key(build: str, harness: str, data: bytes) -> tuple[str, str, bytes]:
    return build, harness, hashlib.sha256(data).digest()
