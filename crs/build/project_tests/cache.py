"""Results of the suite, shared through files by threads, processes, nodes and restarts."""

import fcntl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from crs import cancellation
from crs.build.project_tests.run import Idle
from crs.domain import Record
from crs.errors import Stopped
from crs.store.files import write_atomically

T = TypeVar("T", bound=Record)

_POLL_SECONDS = 0.05


class _Entry(Record, Generic[T]):
    value: T
    lasting: bool
    written: float


class ResultCache:
    """A cache of records. One that is not `lasting` holds only for caches that were open."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened = time.time()
        self._locks: dict[str, threading.Lock] = {}

    def get(self, key: str, kind: type[T]) -> T | None:
        with suppress(FileNotFoundError, ValidationError):
            data = (self._folder / f"{key}.json").read_bytes()
            entry = _Entry[kind].model_validate_json(data)  # type: ignore[valid-type]
            if entry.lasting or entry.written >= self._opened:
                return entry.value
        return None

    def put(self, key: str, value: Record, *, lasting: bool) -> None:
        kind = type(value)
        entry = _Entry[kind](value=value, lasting=lasting, written=time.time())  # type: ignore[valid-type]
        write_atomically(self._folder / f"{key}.json", entry.model_dump_json().encode())

    def once(self, key: str, kind: type[T], make: Callable[[], tuple[T, bool]], idle: Idle) -> T:
        """The stored result, or else that of `make`, which also says whether it is lasting."""
        if known := self.get(key, kind):
            return known
        with self._locked(key, idle):
            if known := self.get(key, kind):
                return known
            value, lasting = make()
            self.put(key, value, lasting=lasting)
            return value

    @contextmanager
    def _locked(self, key: str, idle: Idle) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        among_threads = self._locks.setdefault(key, threading.Lock())
        with (self._folder / f"{key}.lock").open("a") as file, ExitStack() as held:

            def take() -> bool:
                if not among_threads.acquire(blocking=False):
                    return False
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    among_threads.release()
                    return False
                except OSError:
                    pass  # A volume without locks: another process may do the same work.
                held.callback(among_threads.release)
                return True

            if not take():
                with idle():
                    while not take():
                        if cancellation.current().wait(_POLL_SECONDS):
                            raise Stopped
            yield
