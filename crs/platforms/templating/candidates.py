"""What a maker reads from a bug, and the diffs that it writes for its fixes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from crs.code.diff import BadDiff, write_diff
from crs.code.file_roles import FileRole
from crs.code.text import decode, printable, split_lines
from crs.crash.signature import own_frames
from crs.model import Crash, Patch
from crs.platforms.templating.bug import Bug
from crs.platforms.templating.fix import Fix
from crs.vcs.history import History

_CRASHES = 3
_BYTES_READ = 40 << 20


def distinct_crashes(bug: Bug) -> list[Crash]:
    by_place: dict[object, Crash] = {}
    for crash in (reproducer.crash for reproducer in bug.reproducers):
        by_place.setdefault((own_frames(crash.stack)[:1], own_frames(crash.freed)[:2]), crash)
    return list(by_place.values())[:_CRASHES]


def own_files(bug: Bug, source: str) -> Callable[[str], bool]:
    """Tells a source's own code from its tests and harnesses."""
    return lambda path: bug.challenge.role(source, path) is FileRole.PROJECT


def guilt(bug: Bug, source: str) -> tuple[dict[str, set[int]], list[str]]:
    """The lines and the functions of the guilty commit, or else of the suspects."""
    shas = [bug.blame.commit] if bug.blame.commit else bug.blame.suspects[:3]
    commits = [c for c in bug.triage.commits if c.sha in shas and c.source == source]
    lines: dict[str, set[int]] = defaultdict(set)
    for commit in commits:
        for path, numbers in commit.surviving.items():
            lines[path].update(numbers)
    return dict(lines), [name for commit in commits for name in commit.functions]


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


def patches(source: str, fixes: Iterable[Fix], most: int) -> Iterator[Patch]:
    """The first fixes that give different diffs."""
    seen: set[str] = set()
    for fix in fixes:
        if (patch := _patch(source, fix)) and patch.diff not in seen:
            seen.add(patch.diff)
            yield patch
            if len(seen) == most:
                return


def _patch(source: str, fix: Fix) -> Patch | None:
    def lines(text: str) -> list[str]:
        return split_lines(decode(text.encode("latin-1")))

    texts = sorted((fix.texts() or {}).items(), key=lambda each: each[0].path)
    try:
        diff = "".join(write_diff(file.path, lines(file.text), lines(new)) for file, new in texts)
    except BadDiff:
        return None
    why = printable(decode(fix.why.encode("latin-1")))
    return Patch(source=source, diff=diff, why=why) if diff else None
