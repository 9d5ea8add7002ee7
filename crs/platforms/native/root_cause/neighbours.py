"""Explores around crashing inputs, for more that pass the same points, with or without a crash.

Single-byte changes show which bytes steer the values at the points. Those bytes are then varied,
and the gaps between a crash and a clean run are halved, so that the boundary is seen exactly.
"""

import random
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from crs.platforms.native.root_cause.probe_runner import ProbeRunner, Run

_POSITIONS, _STEERING = 300, 24
_BATCH, _ROUNDS, _HALVINGS = 250, 3, 9
_VALUES = (0, 1, 2, 3, 4, 8, 16, 32, 64, 127, 128, 254, 255)
_KEY_VALUES = 10


class Neighbourhood:
    """The runs so far, on one probed build. Exploring stops when `seconds` are used."""

    def __init__(self, runner: ProbeRunner, seconds: float) -> None:
        self.runs: dict[bytes, Run] = {}
        self._runner = runner
        self._end = time.monotonic() + seconds
        self._random = random.Random(0)

    def allow(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def run(self, inputs: Iterable[bytes], share: float = 0.3) -> list[Run]:
        """The runs of those that are new, within a share of the time that is left."""
        new = [data for data in dict.fromkeys(inputs) if data and data not in self.runs]
        seconds = share * (self._end - time.monotonic())
        runs = self._runner.run(new, seconds) if new and seconds > 0 else []
        self.runs |= {run.data: run for run in runs}
        return runs

    def explore(self, start: bytes, is_near: Callable[[Run], bool]) -> None:
        """`is_near` says whether a run came close enough to the crash to learn from."""
        if start not in self.runs:
            return
        steering = self._steering_bytes(self.runs[start], is_near)
        self.run(_set(start, at, value) for value in _VALUES for at in steering)
        self.run(_resized(start, steering))
        for _ in range(_ROUNDS):
            near = distinct(filter(is_near, self.runs.values()))
            self.run(islice(self._havoc(near, steering), _BATCH))
        for _ in range(_HALVINGS):
            if not self.run(self._between(is_near)):
                break

    def vary(self, runs: Sequence[Run]) -> None:
        """One round of changes to the bytes in which some runs differ from the first."""
        first = runs[0].data if runs else b""
        places = (
            at
            for run in runs
            for at in range(min(len(first), len(run.data), _POSITIONS * 8))
            if run.data[at] != first[at]
        )
        steering = [at for at, _ in Counter(places).most_common(_STEERING)]
        self.run(islice(self._havoc(distinct(runs), steering), _BATCH), 1)

    def _steering_bytes(self, start: Run, is_near: Callable[[Run], bool]) -> list[int]:
        data = start.data
        # Inside a long run of one byte there is only filling.
        edges = [n for n in range(len(data)) if len(set(data[max(0, n - 4) : n + 5])) > 1 or n < 8]
        if len(edges) > _POSITIONS:
            half = _POSITIONS // 2
            edges = [*edges[:half], *sorted(self._random.sample(edges[half:], half))]
        changed = {_set(data, at, data[at] ^ 1): at for at in edges}
        changed |= {_set(data, at, 0 if data[at] > 1 else 16): at for at in edges}
        self.run(changed, 0.4)
        weight: dict[int, int] = defaultdict(int)
        for other, at in changed.items():
            if (run := self.runs.get(other)) and _behaviour(run) != _behaviour(start):
                weight[at] += (4 if run.finished else 2) if is_near(run) else bool(run.rows)
        ranked = sorted((at for at in weight if weight[at]), key=lambda at: -weight[at])
        return ranked[:_STEERING] or edges[:_STEERING]

    def _havoc(self, near: Sequence[Run], steering: Sequence[int]) -> Iterator[bytes]:
        choose = self._random.choice
        groups = [own for ok in (True, False) if (own := [r for r in near if r.finished is ok])]
        while groups and steering:
            data = choose(choose(groups)).data
            for _ in range(choose((1, 1, 2, 3))):
                at = choose(steering) if self._random.random() < 0.8 else choose(range(len(data)))
                old = data[at] if at < len(data) else 0
                steps = (old + choose((-2, -1, 1, 2)), old * 2, old // 2, choose(_VALUES))
                data = _set(data, at, choose((*steps, choose(range(256)), choose(data))))
            if self._random.random() < 0.2:
                data = choose([*_resized(data, [choose(steering)])])
            yield data

    def _between(self, is_near: Callable[[Run], bool]) -> Iterator[bytes]:
        """Halfway from a crash to a clean run that differs from it in one number or one length."""
        near = [run for run in self.runs.values() if is_near(run)]
        crashes, clean = [r.data for r in near if r.site], [r.data for r in near if r.finished]
        nearest: dict[tuple[bytes, bytes], tuple[int, bytes]] = {}
        for bad in [*crashes[:10], *crashes[-30:]]:
            for good in [*clean[:60], *clean[-90:]]:
                head = _shared(bad, good)
                tail = _shared(bad[head:][::-1], good[head:][::-1])
                ours, theirs = (each[head : len(each) - tail] for each in (bad, good))
                if len(ours) == len(theirs) == 1:
                    gap, middle = abs(ours[0] - theirs[0]), bytes([(ours[0] + theirs[0]) // 2])
                elif not (ours and theirs):
                    gap = len(ours + theirs)
                    middle = (ours + theirs)[: gap // 2]
                else:
                    continue
                around = bad[:head], bad[len(bad) - tail :]
                key = around if len(ours) == len(theirs) else (b"", around[1])
                if gap < nearest.get(key, (1 << 30, b""))[0]:
                    nearest[key] = gap, middle.join(around)
        return islice((data for gap, data in nearest.values() if gap > 1), 40)


def distinct(runs: Iterable[Run]) -> list[Run]:
    """One for each way of ending with the same values nearest to the fault."""
    kept: dict[object, Run] = {}
    for run in runs:
        kept.setdefault(_behaviour(run), run)
    return list(kept.values())


def _behaviour(run: Run) -> object:
    # Addresses say nothing of the input.
    last = ((point, rows[-1][:_KEY_VALUES]) for point, rows in run.rows.items())
    return (
        run.site,
        run.results,
        tuple((p, *(v for v in row if abs(v) < 1 << 40)) for p, row in last),
    )


def _shared(one: bytes, other: bytes) -> int:
    """The length of their common start."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda n: one[:n] != other[:n])


def _set(data: bytes, at: int, value: int) -> bytes:
    return data[:at] + bytes([value % 256]) + data[at + 1 :]


def _resized(data: bytes, places: Sequence[int]) -> Iterator[bytes]:
    for more in (1, 2, 4, 8, 64, 1024):
        yield from (data[:-more] or data, data + b"\0" * more, data + data[-1:] * more)
    for at in places[:8]:
        for size in (1, 4, 32):
            yield data[:at] + data[at + size :] or data
            yield data[: at + size] + data[at:]
        yield data[:at] + data[at : at + 1] * 200 + data[at:]
