"""Runs the steps that a change affects again, in a workspace that starts from a recording."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from crs.build.incremental.changes import Difference, NeedsFullBuild
from crs.build.incremental.overlay import copy_over
from crs.build.incremental.rebuild_script import (
    ABSENT,
    COMPILER_FAILED,
    SCRIPT_FOLDER,
    RebuildScript,
)
from crs.build.incremental.recording import MOUNT, Recording, Step
from crs.build.incremental.trace_to_recording import PERSISTENT
from crs.build.workspace.workspace import Workspace
from crs.domain import BuildVariant
from crs.errors import with_detail
from crs.process import Completed
from crs.sandbox.protocol import Mount
from crs.store import safe_fs

_MISSING_FILE = re.compile(r"(?i)not found|no such file|cannot find|cannot open")


class BuildTree:
    """A workspace with a recording's files in it, which tracks what each rebuild changed."""

    def __init__(self, workspace: Workspace, recording: Recording) -> None:
        self.recording = recording
        self._workspace = workspace
        self._replaced: dict[str, str | None] = {}
        self._tracked = set(recording.tracked)
        copy_over(recording.folder / "tree", workspace.root)

    def instrument(self, steps: Sequence[Step]) -> None:
        """Add this workspace's variant to the recording. Raises `NeedsFullBuild`."""
        done = self.rebuild(steps, {})
        if not done.ok:
            raise NeedsFullBuild(f"with the flags of its variant, a command {done.how}")
        staged = self.recording.folder / f".{uuid.uuid4().hex}"
        try:
            shutil.move(safe_fs.inside(self._workspace.exchange, "rebuild/made"), staged)
            with suppress(OSError):  # Another node has stored the same.
                if not staged.is_symlink():
                    staged.rename(self.recording.folder / self._workspace.variant)
        finally:
            safe_fs.remove(staged)

    def rebuild(self, steps: Sequence[Step], changes: Mapping[str, Difference]) -> Completed:
        """The workspace must be freshly checked out, with nothing of a build in `out/`.

        A failure that is returned is a compiler's. Any other raises `NeedsFullBuild`.
        """
        recording, workspace = self.recording, self._workspace
        folder = workspace.exchange_folder("rebuild")
        (folder / "made").mkdir()
        fresh = {
            path: self._set_aside(path, how, n) for n, (path, how) in enumerate(changes.items())
        }
        made = {v: f"{SCRIPT_FOLDER}/made/{v}" for step in steps for v in step.outputs.values()}
        contents = self._contents() | made
        contents |= {recording.sources[p]: fresh[p] for p in changes if p in recording.sources}

        holds = {p: self._stock(recording.final[p]) for p in recording.in_tree} | self._replaced
        holds |= {path: contents[version] for path, version in recording.sources.items()} | fresh
        script = RebuildScript(
            recording, holds, workspace.config.toolchain.flags_env(workspace.variant)
        )
        # A changed file may read what no recorded command did, so the whole tree must be right.
        left = {path: self._left(path) for path in self._replaced if path not in recording.final}
        wanted = {path: content for path, content in left.items() if content is not None}
        wanted |= {copy: fresh[path] for path in changes for copy in self._copies(path)}
        wanted |= {p: contents[v] for p, v in recording.final.items() if v not in made}
        for path, content in wanted.items():
            script.put(path, content)
        script.barrier()
        for step in steps:
            for path, version in step.inputs.items():
                script.put(path, contents[version])
            script.run(step, {version: made[version] for version in step.outputs.values()})
        for path, version in recording.final.items():
            script.put(path, contents[version])

        first = f"cp -RP --remove-destination {MOUNT}/tree/out/. /out"
        for name, text in script.files(workspace.config.jobs, first).items():
            (folder / name).write_bytes(os.fsencode(text))
        done = workspace.compile(["sh", f"{SCRIPT_FOLDER}/main"], [Mount(recording.folder, MOUNT)])
        self._remember(script, ok=done.ok)
        refused = done.ending == "exited" and COMPILER_FAILED in done.text
        if not done.ok and not (refused and not _MISSING_FILE.search(done.text)):
            workspace.damaged = True  # The cause may be that something has damaged the tree.
            raise NeedsFullBuild(with_detail("a recorded command failed", done.tail(4)))
        return done

    def forget(self, paths: Sequence[str]) -> None:
        """Something else has written to these."""
        self._replaced.update(dict.fromkeys(paths))

    def _remember(self, script: RebuildScript, *, ok: bool) -> None:
        for path in script.touched:
            # `out/` is emptied before each build, and a checkout puts the tracked files back.
            lost = path.startswith("/out/") or path in self._tracked
            if path.startswith(PERSISTENT) and not lost:
                content = script.holds.get(path)
                lasts = ok and content is not None and not content.startswith(SCRIPT_FOLDER)
                self._replaced[path] = content if lasts else None

    def _set_aside(self, path: str, how: Difference, number: int) -> str:
        """A step may edit a source in place, and another need it as it was."""
        if how == "removed":
            return ABSENT
        source = safe_fs.inside(self._workspace.root, path[1:])
        if source.is_symlink() or not source.is_file():
            raise NeedsFullBuild(f"{path} is not a plain file")
        shutil.copy(source, self._workspace.exchange / "rebuild" / f"changed-{number}")
        return f"{SCRIPT_FOLDER}/changed-{number}"

    def _contents(self) -> dict[int, str]:
        """Where each version is kept, in this workspace's variant."""
        return {
            int(path.name): f"{MOUNT}/{variant}/{path.name}"
            for variant in dict.fromkeys((BuildVariant.STOCK, self._workspace.variant))
            for path in (self.recording.folder / variant).glob("*")
            if path.name.isdecimal()
        }

    def _stock(self, version: int) -> str:
        return f"{MOUNT}/{BuildVariant.STOCK}/{version}"

    def _left(self, path: str) -> str | None:
        """What the recorded build left at a path. None if a checkout sees to that."""
        left = self.recording.folder / "tree" / path[1:]
        if left.is_symlink() or left.is_file():
            return f"{MOUNT}/tree{path}"
        copied = path.startswith(tuple(copy for _, copy in self.recording.mirrors))
        return ABSENT if copied and path not in self._tracked else None

    def _copies(self, path: str) -> Iterator[str]:
        """Where the script would have copied a file to, copies of copies too."""
        places = [path]
        for source, destination in self.recording.mirrors:
            places += [destination + p.removeprefix(source) for p in places if p.startswith(source)]
        for place in places[1:]:
            if place not in self.recording.edited and place not in self._tracked:
                yield place
