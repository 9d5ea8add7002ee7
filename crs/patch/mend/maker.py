"""From a case to patches: load the code around the crash, rank the fixes, and write their diffs."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from crs.challenge.history import History
from crs.code.diff import BadDiff, write_diff
from crs.code.roles import is_harness, is_test
from crs.code.text import decode, printable, split_lines
from crs.crash.signature import own_frames
from crs.model import Crash, Patch
from crs.patch.case import Case
from crs.patch.mend.fix import Fix
from crs.patch.mend.program import Program
from crs.patch.mend.ranking import ranked
from crs.patch.mend.scene import Scene
from crs.patch.mend.source import Source

_CANDIDATES = 16
_CRASHES = 3
_DEEP_INPUT = 500
_BYTES_READ = 40 << 20


class Mend:
    name = "template"

    def candidates(self, case: Case, cures: Callable[[Patch], bool]) -> Iterator[Patch]:
        crashes = distinct([witness.crash for witness in case.witnesses])
        first = crashes[0]
        if first.kind == "stack-overflow" and len(case.witnesses[0].data) < _DEEP_INPUT:
            return  # So small an input is not nested deeply, and a limit would only hide a loop.
        places = case.challenge.locate(first.stack) + case.challenge.locate(first.freed)
        for name in dict.fromkeys(filter(None, [case.blame.source, *(p.source for p in places)])):
            seen: set[str] = set()
            for fix in ranked(scenes(case, name, crashes)):
                patch = to_patch(name, fix) if len(seen) < _CANDIDATES else None
                if patch and patch.diff not in seen:
                    seen.add(patch.diff)
                    yield patch


def distinct(crashes: Sequence[Crash]) -> list[Crash]:
    by_place: dict[object, Crash] = {}
    for crash in crashes:
        by_place.setdefault((own_frames(crash.stack)[:1], own_frames(crash.freed)[:2]), crash)
    return list(by_place.values())[:_CRASHES]


def scenes(case: Case, source: str, crashes: Sequence[Crash]) -> list[Scene]:
    challenge, history = case.challenge, case.challenge.sources[source]
    harnesses = {harness.source for harness in challenge.project.harnesses.values()}

    def is_own(path: str) -> bool:
        return not (is_test(path) or is_harness(path) or f"src/{source}/{path}" in harnesses)

    stacks = [
        [
            [p for p in challenge.locate(stack) if p.source == source and is_own(p.path)]
            for stack in (crash.stack, crash.freed, crash.allocated)
        ]
        for crash in crashes
    ]
    guilty, touched = guilt(case, source)
    near = [*(p.path for own in stacks for stack in own for p in stack), *guilty]
    program = _load(history, list(dict.fromkeys(near)), is_own)
    return [
        Scene.of(program, crash, own, guilty, touched)
        for crash, own in zip(crashes, stacks, strict=True)
    ]


def guilt(case: Case, source: str) -> tuple[dict[str, set[int]], list[str]]:
    """The lines and the functions of the guilty commit, or else of the suspects."""
    shas = [case.blame.commit] if case.blame.commit else case.blame.suspects[:3]
    commits = [c for c in case.triage.commits if c.sha in shas and c.source == source]
    lines: dict[str, set[int]] = defaultdict(set)
    for commit in commits:
        for path, numbers in commit.surviving.items():
            lines[path].update(numbers)
    return dict(lines), [name for commit in commits for name in commit.functions]


def _load(history: History, near: list[str], is_own: Callable[[str], bool]) -> Program:
    files = nearest(history, near, lambda path: path.endswith((".c", ".h")) and is_own(path))
    return Program([Source(path, data) for path, data in files.items()])


def nearest(history: History, near: list[str], suits: Callable[[str], bool]) -> dict[str, bytes]:
    """The files that suit, nearest to the crash first, up to a size that is quick to search."""
    sizes = history.sizes()

    def remoteness(path: str) -> tuple[int, int, bool]:
        shared = max((len(posixpath.commonpath([path, each])) for each in near), default=0)
        return near.index(path) if path in near else len(near), -shared, path.endswith(".c")

    wanted, total = [], 0
    for path in sorted(filter(suits, sizes), key=remoteness):
        total += sizes[path]
        if total <= _BYTES_READ or path in near:
            wanted.append((history.head, path))
    return {path: file.data for (_, path), file in history.files(wanted).items()}


def to_patch(source: str, fix: Fix) -> Patch | None:
    def lines(text: str) -> list[str]:
        return split_lines(decode(text.encode("latin-1")))

    texts = sorted((fix.texts() or {}).items(), key=lambda each: each[0].path)
    try:
        diff = "".join(write_diff(file.path, lines(file.text), lines(new)) for file, new in texts)
    except BadDiff:
        return None
    why = printable(decode(fix.why.encode("latin-1")))
    return Patch(source=source, diff=diff, why=why) if diff else None
