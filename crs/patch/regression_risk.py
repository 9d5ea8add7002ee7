"""What a patch does to valid inputs, which says whether hidden tests are likely to pass."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from crs.code.diff import FileDiff, read_diff
from crs.code.text import without_comments
from crs.domain import FEATURE_REMOVED_CHANCE, Patch
from crs.platforms.engine import Observation, Place
from crs.platforms.templating.bug import Differences

FAIR = 0.7
"""The chance from which a patch is not worth more builds."""
_SLOWER = 1.5
_LEAKS = "leak memory"
# A fix may drop a stray statement or two. More than that is a feature.
_FEW_LINES = 3
# A new check may cut off what only malformed inputs ran, but not this much.
_MANY_LINES = 50

Line = tuple[str, int]


@dataclass(frozen=True)
class Baseline:
    """What some inputs that do not crash the head did there, as far as two runs agree."""

    inputs: Sequence[bytes]
    seen: Observation
    again: Observation


@dataclass(frozen=True)
class Evidence:
    """What a patch did to valid inputs, and the doubt that this casts on it.

    Lines are the head's. `lost` ones ran without the patch and not with it, and `lost_own` are
    those of them that the guilty commit wrote. `drift` has those that run more or less often.
    """

    size: int
    cut: int
    inputs: int = 0
    exercised: bool = False
    lost: tuple[Line, ...] = ()
    lost_own: tuple[Line, ...] = ()
    drift: tuple[Line, ...] = ()
    harms: tuple[str, ...] = ()
    output_changed: bool = False
    own_verdict: tuple[float, str] = (1, "")
    differences: Differences = field(default_factory=Differences)

    @property
    def doubt(self) -> str:
        return self._verdict[1]

    @property
    def chance(self) -> float:
        """From the benchmarks' verdicts and a prior, as `docs/benchmarks.md` sets out."""
        return self._verdict[0]

    @property
    def _verdict(self) -> tuple[float, str]:
        return min(self._observed, self.own_verdict)

    @property
    def _observed(self) -> tuple[float, str]:
        lost = f"lines that valid inputs ran no longer run ({_some(self.lost_own or self.lost)})"
        if len(self.lost_own) > _FEW_LINES or len(self.lost) > _MANY_LINES:
            return FEATURE_REMOVED_CHANCE, f"it removes a feature: {lost}"
        if self.cut > _FEW_LINES:
            return 0.3, f"it deletes {self.cut} lines"
        if self.lost:
            return 0.4, lost
        if self.harms:
            chance = 0.6 if self.harms == (_LEAKS,) else 0.4
            return chance, f"with it, valid inputs {' and '.join(self.harms)}"
        seen = self.differences
        if seen.results and not self.drift:
            count = f"{seen.results} of {seen.compared} valid inputs"
            return 0.5, f"{seen.function} returns something else for {count}"
        if not self.exercised:
            return 0.8, "no valid input is known to run the code that it changes"
        if self.drift or self.output_changed or seen.memory:
            sign = "other output" if self.output_changed else f"{seen.function} writes other data"
            sign = f"line counts change at {_some(self.drift)}" if self.drift else sign
            return 0.8, f"some inputs that did not crash now behave differently ({sign})"
        return 0.95, ""

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is better."""
        changes = (len(self.lost_own), len(self.lost), self.output_changed, len(self.drift))
        return -self.chance, *changes, self.size


def _some(lines: Sequence[Line]) -> str:
    more = f" and {len(lines) - 4} more" if len(lines) > 4 else ""
    return ", ".join(f"{path}:{line}" for path, line in lines[:4]) + more


def assess(
    patch: Patch, runs: Sequence[tuple[Baseline, Observation]], own: Mapping[Place, Sequence[int]]
) -> Evidence:
    """`runs` has, for each harness, the baseline and what its inputs did with the patch."""
    diffs = {(patch.source, diff.old_path or ""): diff for diff in read_diff(patch.diff)}
    hunks = [hunk for diff in diffs.values() for hunk in diff.hunks]
    added = sum(bool(line.strip()) for hunk in hunks for line in hunk.added)
    removed = sum(bool(line.strip()) for hunk in hunks for line in hunk.removed)
    lost: set[tuple[Place, int]] = set()
    drift: set[Line] = set()
    exercised, harms = False, list[str]()
    for baseline, after in runs:
        for place, line, was, now in _compared(baseline, after, diffs):
            lost.update([(place, line)] * (was > 0 == now))
            drift.update([(place[1], line)] * (was != now))
        exercised |= any(_near(baseline.seen.lines.get(p, {}), diff) for p, diff in diffs.items())
        harms += _harms(baseline.again, after)
    return Evidence(
        size=added + removed,
        cut=max(0, removed - added),
        inputs=sum(len(baseline.inputs) for baseline, _ in runs),
        exercised=exercised,
        lost=tuple((place[1], line) for place, line in sorted(lost)),
        lost_own=tuple((p[1], line) for p, line in sorted(lost) if line in own.get(p, ())),
        drift=tuple(sorted(drift)),
        harms=tuple(dict.fromkeys(harms)),
        output_changed=any(b.seen.output == b.again.output != a.output for b, a in runs),
        own_verdict=(patch.chance, patch.doubt),
    )


def _compared(
    baseline: Baseline, after: Observation, diffs: Mapping[Place, FileDiff]
) -> Iterator[tuple[Place, int, int, int]]:
    """Each steady line of the head, with how often it ran before and after."""
    for place, counts in baseline.seen.lines.items():
        again, patched = baseline.again.lines.get(place, {}), after.lines.get(place, {})
        diff = diffs.get(place)
        for line, count in counts.items():
            if again.get(line) != count:
                continue
            moved = _moved(diff, line) if diff else line
            if moved == _DELETED:
                yield place, line, count, 0
            elif moved in patched or not patched:
                yield place, line, count, patched.get(moved, 0)


_DELETED, _REWRITTEN = -1, -2
# A brace or a bare declaration is counted as run, and does nothing.
_INERT = re.compile(r"[{}]*|(?!return|goto)\w+[\s*]+[\w\s*,\[\]]+;")


def _moved(diff: FileDiff, line: int) -> int:
    """A line's number after the patch. One whose text is added elsewhere has only moved."""
    for hunk in diff.hunks:
        if line in hunk.old_lines:
            text = hunk.removed[line - hunk.old_start].strip()
            moved = any(text == new.strip() for other in diff.hunks for new in other.added)
            # By statements, since a rewritten one may be wrapped or commented in another way.
            position = len(_statements(hunk.removed[: line - hunk.old_start + 1]))
            replaced = position <= len(_statements(hunk.added))
            return _REWRITTEN if moved or replaced or _INERT.fullmatch(text) else _DELETED
    return diff.follow(line).start


def _statements(lines: Sequence[str]) -> list[str]:
    code = without_comments("\n".join(lines))
    return [each for each in re.split(r"(?m)[;{}]\s*$", code) if each.strip()]


def _near(counts: Mapping[int, int], diff: FileDiff) -> bool:
    return any(
        counts.get(line)
        for hunk in diff.hunks
        for line in range(hunk.old_start - 1, hunk.old_lines.stop + 1)
    )


def _harms(before: Observation, after: Observation) -> Iterator[str]:
    if after.crashed or after.hung:
        yield "crash" if after.crashed else "hang"
    if after.leaked > before.leaked:
        yield _LEAKS
    work = [sum(sum(c.values()) for c in seen.lines.values()) for seen in (before, after)]
    if work[1] > _SLOWER * work[0] + 1000:
        yield "run much longer"
