"""Turns a build's trace into a recording: the commands and files that the harnesses need."""

import hashlib
import os
import posixpath
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from crs.build.cache import artifacts_of
from crs.build.incremental import programs
from crs.build.incremental.build_files import find_build_files
from crs.build.incremental.changes import NeedsFullBuild
from crs.build.incremental.commands import TracedCommand, TracedCommands
from crs.build.incremental.overlay import copy_over
from crs.build.incremental.recording import Recording, Step
from crs.build.incremental.trace import STAMP, Read, Trace, Version
from crs.build.workspace.workspace import Workspace
from crs.challenge.challenge import shared_ending
from crs.code.text import decode
from crs.store import safe_fs

PERSISTENT = ("/src/", "/work/", "/out/")
"""What a command writes anywhere else ends with its sandbox."""
_LARGEST_TEXT = 32 << 20
_FILE_NAME = re.compile(rb"(?<![\w.+-])[\w+-]++\.[\w.+-]++")
_INCLUDED = re.compile(rb"include\w*+[\s(]*+[\"<](?:[^\n\">]*/)?([^\n\">/]+)")


def record(workspace: Workspace, folder: Path) -> None:
    """Fill `folder` from the traced build in a workspace. Raises `NeedsFullBuild`."""
    trace = Trace(workspace.exchange_folder("trace", keep=True).resolve())
    _Analysis(workspace, trace).write(artifacts_of(workspace), folder)


class _Analysis:
    def __init__(self, workspace: Workspace, trace: Trace) -> None:
        self._root = workspace.root.resolve()
        self._challenge = challenge = workspace.challenge
        self._commits = challenge.commits_of(workspace.spec)
        self._trace = trace
        self._commands = TracedCommands(trace)
        self._began = (trace.folder / "began").lstat().st_ctime_ns
        self._tracked = {
            f"/src/{name}/{path}": info.split()[2]
            for name, commit in self._commits.items()
            for history in [challenge.sources[name]]
            for entry in history.git.names("ls-tree", "-r", history.tree(commit))
            for info, _, path in [entry.partition("\t")]
        }
        self._numbers: dict[Version, int] = {}
        self._needed: dict[TracedCommand, list[Read]] = {}

    def write(self, artifacts: Sequence[str], folder: Path) -> None:
        out = (str(path.relative_to(self._root)) for path in safe_fs.walk(self._root / "out"))
        paths = [path for path in (*out, *artifacts) if self._is_left(f"/{path}")]
        copies = (
            path
            for path, version in self._trace.files.items()
            if version.writer and programs.copies(version.writer.argv) and self._is_left(path)
        )
        left = [*copies, *(f"/{path}" for path in paths)]
        self._trace.finish({path: self._root / path[1:] for path in left})
        self._need(self._roots(paths))
        if not any(programs.compiles(command.leader.argv) for command in self._needed):
            raise NeedsFullBuild("no compiler was seen to make the harnesses")
        original = self._commands.original
        final = {
            path: self._numbers[original(version)]
            for path, version in self._trace.files.items()
            if original(version) in self._numbers and self._is_left(path)
        }
        sources = {v.path: n for v, n in self._numbers.items() if self._is_source(v)}
        deciding = [
            v
            for v in find_build_files(self._trace, self._commands, self._numbers)
            if self._is_source(v)
        ]
        unseen = (v for v in self._numbers if self._is_source(v) and not self._is_as_committed(v))
        build_files = sorted({version.path for version in (*deciding, *unseen)})
        # Objects and test programs are most of what a build leaves, and no harness opens them.
        kept = {f"/{path}" for path in artifacts}
        left_out = {
            path
            for path, version in self._trace.files.items()
            if self._commands.is_code(version)
            if path in final or not (path in kept or path.startswith("/out/"))
        }
        self._check_hidden_programs(left_out - {*final, *kept})
        copy_over(self._root, folder / "tree", since=self._began, skip=left_out | {*self._tracked})
        environments: dict[str, int] = {}
        order = sorted(self._needed, key=lambda c: max(p.last_event for p in c.members))
        steps = [self._step(command, environments) for command in order]
        mirrors = _mirrors(self._trace.copies)
        Recording(
            folder=folder,
            commits=self._commits,
            steps=steps,
            environments=[self._trace.environment(name) for name in environments],
            tracked=list(self._tracked),
            sources=sources,
            final=final,
            in_tree=[p for p in final if p not in left_out and p not in self._tracked],
            build_files=build_files,
            other_units=self._other_units(),
            mirrors=mirrors,
            edited=self._edited(mirrors),
            names=self._names(deciding),
        ).write()
        self._keep_contents(folder / "stock")

    def _roots(self, paths: Sequence[str]) -> list[Version]:
        """What a harness may need when it runs, less the plain build that is there for tests."""
        left = {path: self._commands.original(self._trace.files[f"/{path}"]) for path in paths}
        binaries = {h.binary for h in self._challenge.project.harnesses.values()} & {*left}
        for path in binaries:
            with (self._root / path).open("rb") as file:
                if not self._commands.producer(left[path]) and file.read(2) != b"#!":
                    raise NeedsFullBuild(
                        f"no command that can be run again was seen to make {path}"
                    )
        roots = []
        for path, version in left.items():
            producer = self._commands.producer(version)
            if producer and producer.makes_code:
                needed = self._commands.is_sanitized(version)
            elif version.writer and not producer:
                needed = any(self._commands.is_sanitized(r.version) for r in version.writer.reads)
            else:
                needed = True
            roots += [version] * (needed or path in binaries)
        return roots

    def _need(self, versions: list[Version]) -> None:
        while versions:
            if (version := versions.pop()) in self._numbers or self._is_system(version):
                continue
            if not version.writer and not self._was_there(version.path):
                raise NeedsFullBuild(f"nothing was seen to write {version.path}")
            self._numbers[version] = len(self._numbers)
            if (command := self._commands.producer(version)) and command not in self._needed:
                self._needed[command] = self._commands.inputs(command)
                versions += (read.version for read in self._needed[command])

    def _check_hidden_programs(self, paths: Iterable[str]) -> None:
        """A harness that is a wrapper, or starts a helper, needs more than a recording keeps."""
        found = [p for p in paths if self._is_left(p) and os.access(self._root / p[1:], os.X_OK)]
        for harness in self._challenge.project.harnesses.values() if found else ():
            data = safe_fs.read_file(self._root / harness.binary, 1 << 30) or b""
            for path in found:
                named = posixpath.basename(path) if data.startswith(b"#!") else f"{path}\0"
                if os.fsencode(named) in data:
                    raise NeedsFullBuild(f"{harness.binary} may run {path}")

    def _step(self, command: TracedCommand, environments: dict[str, int]) -> Step:
        leader, numbers = command.leader, self._numbers
        outputs = self._commands.outputs(command)
        return Step(
            argv=leader.argv,
            program=leader.program,
            cwd=leader.cwd,
            environment=environments.setdefault(leader.environment, len(environments)),
            stdout="" if leader.stdout in self._commands.logs else leader.stdout,
            inputs={
                r.path: numbers[r.version] for r in self._needed[command] if r.version in numbers
            },
            outputs={path: numbers[v] for path, v in outputs.items() if v in numbers},
            writes=[path for path in outputs if not path.startswith("/crs/")],
        )

    def _other_units(self) -> list[str]:
        return sorted(
            {
                version.path
                for process in self._trace.processes
                if (command := self._commands.of(process)) and command.makes_code
                for read in process.reads
                if self._is_source(version := self._commands.original(read.version))
                if version.path.endswith(programs.UNITS) and version not in self._numbers
            }
        )

    def _edited(self, mirrors: Sequence[tuple[str, str]]) -> list[str]:
        copies = tuple(destination for _, destination in mirrors)
        return [
            path
            for path, version in self._trace.files.items()
            if path.startswith(copies) and version.writer and not self._commands.is_code(version)
            if not programs.copies(version.writer.argv)
        ]

    def _names(self, deciding: Iterable[Version]) -> list[str]:
        """A file that appears under one of these names may change the build with no other edit."""
        scripts = safe_fs.walk(self._challenge.root / "container_scripts")
        loose = (v for v in self._trace.files.values() if not v.writer and not self._is_source(v))
        texts = [(_FILE_NAME, path) for path in scripts]
        texts += [(_FILE_NAME, v.content) for v in deciding if v.content]
        texts += [(_FILE_NAME, v.content) for v in loose if v.content and v not in self._numbers]
        texts += [
            (_INCLUDED, v.content)
            for v in self._numbers
            if v.content and not self._commands.is_code(v)
        ]
        found: set[bytes] = set()
        for pattern, path in texts:
            found.update(pattern.findall(safe_fs.read_file(path, _LARGEST_TEXT) or b""))
        return sorted(map(decode, found))

    def _keep_contents(self, folder: Path) -> None:
        folder.mkdir()
        for version, number in self._numbers.items():
            content = version.content
            if content is None or content.is_symlink() or not content.is_file():
                raise NeedsFullBuild(f"what {version.path} held was not seen")
            holder = self._root if content.is_relative_to(self._root) else self._trace.folder
            shutil.copy(safe_fs.inside(holder, content), folder / str(number))

    def _is_source(self, version: Version) -> bool:
        return not version.writer and version.path in self._tracked

    def _is_system(self, version: Version) -> bool:
        return not version.writer and not version.path.startswith(PERSISTENT)

    def _was_there(self, path: str) -> bool:
        return path in self._tracked or os.path.lexists(self._challenge.root / path[1:])

    def _is_left(self, path: str) -> bool:
        file = self._root / path[1:]
        return path.startswith(PERSISTENT) and file.resolve() == file and file.is_file()

    def _is_as_committed(self, version: Version) -> bool:
        """A process that the tracer could not enter may have edited a source."""
        assert version.content
        stamp = STAMP.fullmatch(version.content.name)
        if stamp and int(stamp[1]) < self._began:
            return True
        data = safe_fs.read_file(version.content, _LARGEST_TEXT) or b""
        return (
            hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
            == self._tracked[version.path]
        )


def _mirrors(copies: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs of folders between which files were copied under their own names, in order."""
    pairs = {}
    for source, destination in copies:
        parts = source.split("/"), destination.split("/")
        # Neither side is ever the root.
        if shared := min(shared_ending(source, destination), *(len(each) - 2 for each in parts)):
            one, other = ("/".join([*each[:-shared], ""]) for each in parts)
            pairs[one, other] = True
    return list(pairs)
