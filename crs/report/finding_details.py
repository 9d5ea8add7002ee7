"""The source lines and commits that the page shows, stored so that it needs no challenge."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pydantic import Field

from crs.challenge.challenge import Challenge, Location, shared_ending
from crs.code.source_file import SourceFile
from crs.code.text import printable
from crs.crash.signature import own_frames
from crs.domain import Finding, Frame, Record
from crs.store import safe_fs
from crs.store.records import Key, Records
from crs.vcs.history import History

_MOST_FRAMES = 24
_CONTEXT_LINES = 4
_COLUMNS = 240
_FILE_BYTES = 4 << 20
_COMMIT_FILES = 6
_COMMIT_CHARACTERS = 20_000


class ChallengeInfo(Record):
    """The challenge's path from the output folder, and its harnesses' names and files by id."""

    challenge: str = ""
    harnesses: dict[str, str] = Field(default_factory=dict)
    harness_files: dict[str, Location] = Field(default_factory=dict)
    """Only those that a source holds."""

    @staticmethod
    def of(challenge: Challenge, out: Path) -> "ChallengeInfo":
        harnesses = challenge.project.harnesses
        files = {key: _original(challenge, f"/{each.source}") for key, each in harnesses.items()}
        return ChallengeInfo(
            challenge=printable(os.path.relpath(challenge.root, out.resolve())),
            harnesses={key: each.name for key, each in harnesses.items()},
            harness_files={key: place for key, place in files.items() if place},
        )


class SourceFrame(Record):
    """A frame and its code from line `first` on. With a `source`, `path` is in that repository."""

    function: str
    path: str
    line: int
    source: str | None = None
    first: int = 0
    lines: tuple[str, ...] = ()


class SourceTrace(Record):
    """A stack trace of the project's own frames."""

    title: str
    frames: tuple[SourceFrame, ...]
    left_out: int = 0


class CommitDetails(Record):
    """An introducing commit. `whole` is false where `diff` is only a part of its change."""

    author: str
    date: str
    subject: str
    body: str
    diff: str
    whole: bool


class FindingDetails(Record):
    """A finding's stacks and commit. `digest` tells which state of the finding they show."""

    digest: str
    traces: tuple[SourceTrace, ...]
    commit: CommitDetails | None = None

    @property
    def site(self) -> SourceFrame | None:
        """The innermost frame that lies in a source, or else the innermost."""
        frames = self.traces[0].frames
        return next((frame for frame in frames if frame.source), frames[0] if frames else None)


CHALLENGE_INFO = Key("challenge_info", ChallengeInfo)
FINDING_DETAILS = Key("finding_details", FindingDetails)


def stored_details(records: Records, finding: Finding) -> FindingDetails | None:
    """None unless they are of the finding as it is now."""
    details = records.slot(FINDING_DETAILS.of(finding.id)).get()
    return details if details and details.digest == _digest(finding) else None


def _digest(finding: Finding) -> str:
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
    commit = None
    if challenge and blame.commit and (history := challenge.sources.get(blame.source or "")):
        on_stack = {frame.path for trace in traces for frame in trace.frames}
        commit = _commit_details(history, blame.commit, on_stack)
    return FindingDetails(digest=_digest(finding), traces=tuple(traces), commit=commit)


def _trace(title: str, stack: Sequence[Frame], challenge: Challenge | None) -> SourceTrace:
    own = own_frames(stack)
    frames = tuple(_with_source(frame, challenge) for frame in own[:_MOST_FRAMES])
    return SourceTrace(title=title, frames=frames, left_out=len(own) - len(frames))


def _with_source(frame: Frame, challenge: Challenge | None) -> SourceFrame:
    module = f"{frame.module}+{frame.offset:#x}" if frame.module else ""
    shown = SourceFrame(function=frame.function, path=frame.file or module, line=frame.line)
    if not (challenge and frame.file):
        return shown
    if place := next(iter(challenge.locate([frame])), None) or _original(challenge, frame.file):
        shown = shown.replace(source=place.source, path=printable(place.path))
        history = challenge.sources[place.source]
        file = history.file(history.head, place.path)
    else:
        file = _file_outside_sources(challenge, PurePosixPath(frame.file))
    if not (file and 0 < frame.line <= len(file.lines)):
        return shown
    first = max(1, frame.line - _CONTEXT_LINES)
    lines = file.lines[first - 1 : frame.line + _CONTEXT_LINES]
    return shown.replace(first=first, lines=tuple(printable(s.rstrip()[:_COLUMNS]) for s in lines))


def _original(challenge: Challenge, printed: str) -> Location | None:
    """The file of a source that this one is a copy of, as a repository's harness is."""
    if not (copy := _file_outside_sources(challenge, PurePosixPath(printed))):
        return None
    same = [
        Location(source=name, path=path, line=1, function="")
        for name, history in challenge.sources.items()
        for path in history.paths_by_name(history.head).get(PurePosixPath(printed).name, ())
        if (file := history.file(history.head, path)) and file.data == copy.data
    ]
    return max(same, key=lambda place: shared_ending(printed, place.path), default=None)


def _file_outside_sources(challenge: Challenge, printed: PurePosixPath) -> SourceFile | None:
    """A harness may belong to no source. The path is untrusted, so it is confined to `src/`."""
    if not printed.is_relative_to("/src") or "\0" in str(printed):
        return None
    path = challenge.root / printed.relative_to("/")
    data = safe_fs.read_file(path, _FILE_BYTES, within=challenge.root / "src")
    return challenge.parse(str(printed), data) if data else None


def _commit_details(history: History, commit: str, on_stack: set[str]) -> CommitDetails:
    header = history.git("log", "-1", "--format=%an%x00%as%x00%s%x00%b", commit, "--")
    author, date, subject, body = printable(header[:_COMMIT_CHARACTERS] + "\0" * 3).split("\0")[:4]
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
