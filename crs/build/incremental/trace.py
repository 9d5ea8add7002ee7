"""The tracer's log, read as a tree of processes and the versions of files that pass between them.

The build wrote the log, so it is untrusted. Its paths are used only inside a sandbox.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crs.build.incremental import programs
from crs.build.incremental.changes import NeedsFullBuild
from crs.challenge.challenge import shared_ending
from crs.store import safe_fs

_LARGEST = 1 << 30
STAMP = re.compile(r"\d+-(\d+)-\d+")
"""The name of a kept file: its inode, its time of change in nanoseconds, and its size."""


@dataclass(eq=False)
class Process:
    """One program from its `exec` on, with the subshells that it forks."""

    pid: str
    parent: "Process | None"
    cwd: str
    program: str
    environment: str
    stdin: str
    stdout: str
    argv: list[str]
    reads: list["Read"] = field(default_factory=list)
    writes: list["Version"] = field(default_factory=list)
    redirected: "Version | None" = None
    """The file that was opened anew as its standard output."""
    last_event: int = 0

    def lineage(self) -> Iterator["Process"]:
        """Itself, then its ancestors."""
        process: Process | None = self
        while process:
            yield process
            process = process.parent


@dataclass(eq=False)
class Version:
    """One content of a file. Without a `writer`, it lay at `path` before the build began."""

    path: str
    writer: Process | None
    content: Path | None = None
    size: int = -1
    size_at_exit: int = -1
    copy_of: "Version | None" = None
    renames: list[tuple[Process, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Read:
    """One read of a file by a process."""

    path: str
    version: Version
    executed: bool = False


class Trace:
    """A parsed trace. `files` has what lies at the end at each path that the build touched."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processes: list[Process] = []
        self.files: dict[str, Version] = {}
        self.copies: list[tuple[str, str]] = []
        """The paths from which and to which files were copied."""
        self._running: dict[str, tuple[str, Process]] = {}
        self._moved_folders: list[tuple[str, str]] = []
        self._copied: dict[int, list[tuple[Process, Read]]] = defaultdict(list)
        self._may_be_copies: list[tuple[Version, int]] = []
        fields = os.fsdecode(safe_fs.read_file(folder / "log", _LARGEST) or b"").split("\0")
        at = 0
        try:
            while at < len(fields) - 1:
                end = at + 3 + max(0, int(fields[at + 2]))
                self._take(at, fields[at], fields[at + 1], fields[at + 3 : end])
                at = end
        except (ValueError, IndexError):
            raise NeedsFullBuild("the log of its commands is damaged") from None
        if not self.processes:
            raise NeedsFullBuild("its commands cannot be traced in this sandbox")

    def environment(self, name: str) -> list[str]:
        path = self.folder / "environments" / name
        text = safe_fs.read_file(path, _LARGEST, self.folder) if name.isdigit() else None
        return os.fsdecode(text or b"").split("\0")[:-1]

    def finish(self, left: Mapping[str, Path]) -> None:
        """Take in files as the build left them, perhaps unread, and find the copies."""
        for path, content in left.items():
            self._seen(path, content, content.lstat().st_size)
        for copy, reads in self._may_be_copies:
            self._find_original(copy, reads)

    def _take(self, event: int, kind: str, pid: str, fields: list[str]) -> None:
        if kind == "exec":
            self._exec(pid, fields)
        elif kind == "fork" and fields[0] in self._running:
            self._running[pid] = fields[0], self._running[fields[0]][1]
        if not self.processes:
            return
        process = self._running[pid][1] if pid in self._running else self.processes[0]
        process.last_event = event
        if kind in ("read", "run"):
            path, stamp, size = fields
            if not STAMP.fullmatch(stamp):
                raise ValueError(stamp)
            version = self._seen(path, self.folder / "files" / stamp, int(size))
            process.reads.append(read := Read(path, version, executed=kind == "run"))
            if programs.copies(process.argv):
                self._copied[version.size].append((process, read))
        elif kind in ("write", "append"):
            if kind == "append":
                process.reads.append(Read(fields[0], self._version(fields[0])))
            self._write(process, fields[0])
        elif kind in ("rename", "link"):
            self._rename(process, *fields, stays=kind == "link")
        elif kind == "exit":
            for each in process.lineage():
                if each.pid == pid and each.redirected:
                    each.redirected.size_at_exit = int(fields[1])

    def _exec(self, pid: str, fields: list[str]) -> None:
        ppid, cwd, program, environment, stdin, stdout, empty, *argv = fields
        # A pid may be used again, but hardly under the same parent.
        replaces = pid in self._running and self._running[pid][0] == ppid
        known = self._running.get(pid if replaces else ppid)
        parent = known[1] if known else next(iter(self.processes), None)
        process = Process(pid, parent, cwd, program, environment, stdin, stdout, argv or [program])
        self.processes.append(process)
        self._running[pid] = ppid, process
        if empty and parent and parent.stdout != stdout:
            process.redirected = self._write(process, stdout)

    def _write(self, process: Process, path: str) -> Version:
        self.files[path] = version = Version(path, process)
        process.writes.append(version)
        return version

    def _version(self, path: str) -> Version:
        if path not in self.files:
            first = path
            for old, new in reversed(self._moved_folders):
                first = old + first.removeprefix(new) if first.startswith(new) else first
            self.files[path] = Version(first, None)
        return self.files[path]

    def _seen(self, path: str, content: Path, size: int) -> Version:
        version = self._version(path)
        if version.content and version.size != size and version.writer:
            version = self._write(version.writer, path)  # It was read while still being written.
        if version.content is None:
            version.content, version.size = content, size
            if version.writer and programs.copies(version.writer.argv):
                self._may_be_copies.append((version, len(self._copied[size])))
        return version

    def _find_original(self, copy: Version, reads: int) -> None:
        """Among the first files read with the same bytes, the one whose path ends most alike."""
        assert copy.writer
        path = [copy.path, *(new for renamer, new in copy.renames if renamer is copy.writer)][-1]
        unpacks = programs.archives(copy.writer.argv)
        candidates = [
            read
            for reader, read in reversed(self._copied[copy.size][:reads])
            if reader is copy.writer or (unpacks and programs.archives(reader.argv))
            if read.version.writer is not copy.writer
        ]
        candidates.sort(key=lambda read: -shared_ending(read.path, path))
        data = _bytes(copy) if candidates else None
        for read in candidates:
            if data is not None and data == _bytes(read.version):
                copy.copy_of = read.version
                self.copies.append((read.path, path))
                return

    def _rename(self, process: Process, old: str, new: str, *, stays: bool) -> None:
        moves = {old: new}
        if old not in self.files:  # It may be a folder.
            self._moved_folders.append((f"{old}/", f"{new}/"))
            moves |= {p: new + p.removeprefix(old) for p in self.files if p.startswith(f"{old}/")}
        for source, destination in moves.items():
            self.files[destination] = version = self._version(source)
            if not stays and source != destination:
                del self.files[source]
                version.renames.append((process, destination))


def _bytes(version: Version) -> bytes | None:
    return safe_fs.read_file(version.content, _LARGEST) if version.content else None
