"""What a reader needs from the challenge, kept in the store so that a run's folder can travel."""

import hashlib
import json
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


class ChallengeInfo(Record):
    """`challenge` is the way to it from the output folder. `harnesses` maps ids to names."""

    challenge: str = ""
    harnesses: dict[str, str] = Field(default_factory=dict)

    @staticmethod
    def of(challenge: Challenge, out: Path) -> "ChallengeInfo":
        return ChallengeInfo(
            challenge=printable(os.path.relpath(challenge.root, out.resolve())),
            harnesses={key: each.name for key, each in challenge.project.harnesses.items()},
        )


class SourceFrame(Record):
    """A frame. With a `source`, `path` is in that repository. `lines` begin at line `first`."""

    function: str
    path: str
    line: int
    source: str | None = None
    first: int = 0
    lines: tuple[str, ...] = ()


class SourceTrace(Record):
    title: str
    frames: tuple[SourceFrame, ...]
    left_out: int = 0


class CommitDetails(Record):
    """`whole` is off where `diff` is only a part of the commit's change."""

    author: str
    date: str
    subject: str
    body: str
    diff: str
    whole: bool


class FindingDetails(Record):
    """`digest` tells which state of its finding it shows."""

    digest: str
    traces: tuple[SourceTrace, ...]
    commit: CommitDetails | None = None

    @property
    def site(self) -> SourceFrame | None:
        """The innermost frame that lies in a source, or else the innermost."""
        frames = self.traces[0].frames
        return next((spot for spot in frames if spot.source), frames[0] if frames else None)


CHALLENGE_INFO = Key("challenge_info", ChallengeInfo)
FINDING_DETAILS = Key("finding_details", FindingDetails)


def details_digest(finding: Finding) -> str:
    crash = finding.crash
    stacks = [
        [(frame.function, frame.file, frame.line, frame.module, frame.offset) for frame in stack]
        for stack in (crash.stack, crash.freed, crash.allocated)
    ]
    return hashlib.sha256(json.dumps([stacks, finding.blame.commit]).encode()).hexdigest()[:16]


def collect_details(finding: Finding, challenge: Challenge | None) -> FindingDetails:
    """With no challenge, it has only what the sanitizer printed."""
    crash, blame = finding.crash, finding.blame
    traces = [_trace("Stack", crash.stack, challenge)]
    for title, stack in (("Freed at", crash.freed), ("Allocated at", crash.allocated)):
        traces += [_trace(title, stack, challenge)] if own_frames(stack) else []
    culprit = None
    if challenge and blame.commit and (history := challenge.sources.get(blame.source or "")):
        on_stack = {spot.path for trace in traces for spot in trace.frames}
        culprit = _culprit(history, blame.commit, on_stack)
    return FindingDetails(digest=details_digest(finding), traces=tuple(traces), commit=culprit)


def _trace(title: str, stack: Sequence[Frame], challenge: Challenge | None) -> SourceTrace:
    own = own_frames(stack)
    frames = tuple(_spot(frame, challenge) for frame in own[:_FRAMES])
    return SourceTrace(title=title, frames=frames, left_out=len(own) - len(frames))


def _spot(frame: Frame, challenge: Challenge | None) -> SourceFrame:
    module = f"{frame.module}+{frame.offset:#x}" if frame.module else ""
    spot = SourceFrame(function=frame.function, path=frame.file or module, line=frame.line)
    if not (challenge and frame.file):
        return spot
    if place := next(iter(challenge.locate([frame])), None):
        spot = spot.replace(source=place.source, path=printable(place.path))
        history = challenge.sources[place.source]
        file = history.file(history.head, place.path)
    else:
        file = _loose(challenge, PurePosixPath(frame.file))
    if not (file and 0 < frame.line <= len(file.lines)):
        return spot
    first = max(1, frame.line - _AROUND)
    lines = file.lines[first - 1 : frame.line + _AROUND]
    return spot.replace(first=first, lines=tuple(printable(s.rstrip()[:_COLUMNS]) for s in lines))


def _loose(challenge: Challenge, printed: PurePosixPath) -> SourceFile | None:
    """A harness may belong to no source. The path is the challenge's word, so it is confined."""
    if not printed.is_relative_to("/src") or "\0" in str(printed):
        return None
    path = challenge.root / printed.relative_to("/")
    data = trees.read_file(path, _FILE_BYTES, within=challenge.root / "src")
    return challenge.parse(str(printed), data) if data else None


def _culprit(history: History, commit: str, on_stack: set[str]) -> CommitDetails:
    told = history.git("log", "-1", "--format=%an%x00%as%x00%s%x00%b", commit, "--")
    author, date, subject, body = printable(told[:_COMMIT_CHARACTERS] + "\0" * 3).split("\0")[:4]
    changed = history.changed_paths(f"{commit}^", commit)
    paths = sorted(changed, key=lambda path: path not in on_stack)[:_COMMIT_FILES]
    diff = "".join(history.git("diff-tree", "-p", f"{commit}^", commit, "--", p) for p in paths)
    return CommitDetails(
        author=author,
        date=date,
        subject=subject,
        body=body.strip(),
        diff=printable(diff[: diff.rfind("\n", 0, _COMMIT_CHARACTERS) + 1]),
        whole=len(paths) == len(changed) and len(diff) <= _COMMIT_CHARACTERS,
    )
