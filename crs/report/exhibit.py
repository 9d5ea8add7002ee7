"""What a reader needs from the challenge, kept in the store so that a run's folder can travel."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pydantic import Field

from crs.challenge.challenge import Challenge
from crs.code.source_file import SourceFile
from crs.code.text import printable
from crs.crash.signature import own_frames
from crs.model import Finding, Frame, Record
from crs.store import trees
from crs.store.records import Key
from crs.vcs.history import History

_FRAMES = 24
_AROUND = 4
_COLUMNS = 240
_FILE_BYTES = 4 << 20
_COMMIT_FILES = 6
_COMMIT_CHARACTERS = 20_000


class Setup(Record):
    """`challenge` is the way to it from the output folder. `harnesses` maps ids to names."""

    challenge: str = ""
    harnesses: dict[str, str] = Field(default_factory=dict)

    @staticmethod
    def of(challenge: Challenge, out: Path) -> "Setup":
        return Setup(
            challenge=printable(os.path.relpath(challenge.root, out.resolve())),
            harnesses={key: each.name for key, each in challenge.project.harnesses.items()},
        )


class Spot(Record):
    """A frame. With a `source`, `path` is in that repository. `lines` begin at line `first`."""

    function: str
    path: str
    line: int
    source: str | None = None
    first: int = 0
    lines: tuple[str, ...] = ()


class Trace(Record):
    title: str
    spots: tuple[Spot, ...]
    left_out: int = 0


class Culprit(Record):
    """`whole` is off where `diff` is only a part of the commit's change."""

    author: str
    date: str
    subject: str
    body: str
    diff: str
    whole: bool


class Exhibit(Record):
    """`basis` tells which state of its finding it shows."""

    basis: str
    traces: tuple[Trace, ...]
    culprit: Culprit | None = None

    @property
    def site(self) -> Spot | None:
        """The innermost frame that lies in a source, or else the innermost."""
        spots = self.traces[0].spots
        return next((spot for spot in spots if spot.source), spots[0] if spots else None)


SETUP = Key("setup", Setup)
EXHIBIT = Key("exhibit", Exhibit)


def basis_of(finding: Finding) -> str:
    crash = finding.crash
    shown = (crash.stack, crash.freed, crash.allocated, finding.blame.commit)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


def make_exhibit(finding: Finding, challenge: Challenge | None) -> Exhibit:
    """With no challenge, it has only what the sanitizer printed."""
    crash, blame = finding.crash, finding.blame
    traces = [_trace("Stack", crash.stack, challenge)]
    for title, stack in (("Freed at", crash.freed), ("Allocated at", crash.allocated)):
        traces += [_trace(title, stack, challenge)] if own_frames(stack) else []
    culprit = None
    if challenge and blame.commit and (history := challenge.sources.get(blame.source or "")):
        on_stack = {spot.path for trace in traces for spot in trace.spots}
        culprit = _culprit(history, blame.commit, on_stack)
    return Exhibit(basis=basis_of(finding), traces=tuple(traces), culprit=culprit)


def _trace(title: str, stack: Sequence[Frame], challenge: Challenge | None) -> Trace:
    frames = own_frames(stack)
    spots = tuple(_spot(frame, challenge) for frame in frames[:_FRAMES])
    return Trace(title=title, spots=spots, left_out=len(frames) - len(spots))


def _spot(frame: Frame, challenge: Challenge | None) -> Spot:
    module = f"{frame.module}+{frame.offset:#x}" if frame.module else ""
    spot = Spot(function=frame.function, path=frame.file or module, line=frame.line)
    if not (challenge and frame.file):
        return spot
    if place := next(iter(challenge.locate([frame])), None):
        spot = spot.but(source=place.source, path=printable(place.path))
        history = challenge.sources[place.source]
        file = history.file(history.head, place.path)
    else:
        file = _loose(challenge, PurePosixPath(frame.file))
    if not (file and 0 < frame.line <= len(file.lines)):
        return spot
    first = max(1, frame.line - _AROUND)
    lines = file.lines[first - 1 : frame.line + _AROUND]
    return spot.but(first=first, lines=tuple(printable(s.rstrip()[:_COLUMNS]) for s in lines))


def _loose(challenge: Challenge, printed: PurePosixPath) -> SourceFile | None:
    """A harness may belong to no source. The path is the challenge's word, so it is confined."""
    if not printed.is_relative_to("/src") or "\0" in str(printed):
        return None
    path = challenge.root / printed.relative_to("/")
    data = trees.read_file(path, _FILE_BYTES, within=challenge.root / "src")
    return challenge.parse(str(printed), data) if data else None


def _culprit(history: History, commit: str, on_stack: set[str]) -> Culprit:
    told = history.git("log", "-1", "--format=%an%x00%as%x00%s%x00%b", commit, "--")
    author, date, subject, body = printable(told[:_COMMIT_CHARACTERS] + "\0" * 3).split("\0")[:4]
    changed = history.changed_paths(f"{commit}^", commit)
    paths = sorted(changed, key=lambda path: path not in on_stack)[:_COMMIT_FILES]
    diff = "".join(history.git("diff-tree", "-p", f"{commit}^", commit, "--", p) for p in paths)
    return Culprit(
        author=author,
        date=date,
        subject=subject,
        body=body.strip(),
        diff=printable(diff[: diff.rfind("\n", 0, _COMMIT_CHARACTERS) + 1]),
        whole=len(paths) == len(changed) and len(diff) <= _COMMIT_CHARACTERS,
    )
