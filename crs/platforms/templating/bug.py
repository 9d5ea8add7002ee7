"""The bug that templates are given, and what they read from it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Protocol

from crs.challenge.challenge import Challenge
from crs.code.file_roles import FileRole
from crs.code.text import decode
from crs.crash.signature import own_frames
from crs.domain import Blame, CommitRanking, Crash, Reproducer
from crs.vcs.history import History

_CRASHES = 3
_BYTES_READ = 40 << 20


@dataclass(frozen=True)
class Bug:
    """One bug, with its blame and its inputs. The first of the `reproducers` is the PoV."""

    challenge: Challenge
    blame: Blame
    reproducers: Sequence[Reproducer]
    triage: CommitRanking


class Examples(Protocol):
    """The inputs near a bug with which the verifier tests patches."""

    def inputs(self, harness: str) -> Sequence[bytes]:
        """Those that it has, whether or not they crash."""

    def learn(
        self, harness: str, crashing: Sequence[bytes], valid: Sequence[bytes], invalid: Set[bytes]
    ) -> None:
        """More of them. The `invalid` ones were seen to misuse memory without a report."""

    def may_be_this_bug(self, harness: str, data: bytes) -> bool:
        """False if history shows that an input's crash came with another commit."""


@dataclass(frozen=True)
class Differences:
    """Of the valid inputs `compared`, how many get other `results` or `memory` from `function`."""

    function: str = ""
    compared: int = 0
    results: int = 0
    memory: int = 0


def distinct_crashes(bug: Bug) -> list[Crash]:
    by_place: dict[object, Crash] = {}
    for crash in (reproducer.crash for reproducer in bug.reproducers):
        by_place.setdefault((own_frames(crash.stack)[:1], own_frames(crash.freed)[:2]), crash)
    return list(by_place.values())[:_CRASHES]


def own_files(bug: Bug, source: str) -> Callable[[str], bool]:
    """Tells a source's own code from its tests and harnesses."""
    return lambda path: bug.challenge.role(source, path) is FileRole.PROJECT


def blamed_code(bug: Bug, source: str) -> tuple[dict[str, set[int]], list[str]]:
    """The lines and the functions of the guilty commit, or else of the suspects."""
    shas = [bug.blame.commit] if bug.blame.commit else bug.blame.suspects[:3]
    commits = [c for c in bug.triage.commits if c.sha in shas and c.source == source]
    lines: dict[str, set[int]] = defaultdict(set)
    for commit in commits:
        for path, numbers in commit.surviving.items():
            lines[path].update(numbers)
    return dict(lines), [name for commit in commits for name in commit.functions]


def nearest(history: History, near: list[str], suits: Callable[[str], bool]) -> dict[str, str]:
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
    return {path: decode(file.data) for (_, path), file in history.files(wanted).items()}
