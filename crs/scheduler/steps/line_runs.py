"""How many inputs have run each target line, over every round and worker."""

import threading
from collections import Counter
from collections.abc import Mapping

from pydantic import Field

from crs.domain import Record
from crs.platforms.engine import Place
from crs.store.records import Key, Store

# Writes take turns, so a process holds its counts until they add this share to those it has stored.
_GROWTH = 0.25


class LineRuns(Record):
    """By source, path and line at the head."""

    counts: dict[str, dict[str, dict[int, int]]] = Field(default_factory=dict)

    def of(self, source: str, path: str) -> Mapping[int, int]:
        return self.counts.get(source, {}).get(path, {})


LINE_RUNS = Key("line_runs", LineRuns)


class LineRunCounter:
    """Adds the rounds of one process to the stored counts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._held: Counter[tuple[Place, int]] = Counter()
        self._stored = 0

    def add(self, runs: Mapping[Place, Mapping[int, int]]) -> None:
        with self._lock:
            self._held.update({(p, n): count for p in runs for n, count in runs[p].items()})
            if self._held.total() <= _GROWTH * self._stored:
                return
            held, self._held = self._held, Counter()
            self._stored += held.total()
        with self._store.write() as records:
            counts = records.slot(LINE_RUNS).get_or_empty().counts
            for ((source, path), line), count in held.items():
                lines = counts.setdefault(source, {}).setdefault(path, {})
                lines[line] = lines.get(line, 0) + count
            records.slot(LINE_RUNS).put(LineRuns(counts=counts))
