"""The build cache: what each build produced, kept so that a spec is built once."""

import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field

from crs.build.workspace.workspace import Workspace
from crs.domain import Record
from crs.store import safe_fs

_SHARED_LIBRARY = re.compile(r"\.so(\.\d+)*$")
_IN_USE_SECONDS = 600


class Build(Record):
    """The outcome of a build. `products`, a stored name, are its artifacts outside `out/`."""

    key: str
    ok: bool
    problem: str = ""
    seconds: float = 0
    commands: int = 0
    """How many times the script ran a compiler."""
    size: int = 0
    products: tuple[str, ...] = ()
    commits: dict[str, str] = Field(default_factory=dict)
    at_head: bool = False
    """Whether those were the heads then. A script may make allowances for an older commit."""
    base: dict[str, str] = Field(default_factory=dict)
    """The commits of the full build that an incremental one started from."""


class BuildCache:
    """One folder for each build, shared by processes. The least recently used go first."""

    def __init__(self, root: Path, limit_mb: int) -> None:
        self._root = root
        self._limit = limit_mb << 20
        root.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Build | None:
        try:
            os.utime(self._root / key)
            return self._read(self._root / key)
        except FileNotFoundError:
            return None

    def all(self) -> list[Build]:
        """The most recently used first."""
        found = []
        for folder in self._root.glob("[!.]*"):
            with suppress(FileNotFoundError):
                found.append((folder.stat().st_mtime, self._read(folder)))
        return [build for _, build in sorted(found, key=lambda each: -each[0])]

    def put_failure(self, build: Build) -> Build:
        with atomic_folder(self._root / build.key) as folder:
            (folder / "build.json").write_text(build.model_dump_json())
        return build

    def put(self, build: Build, workspace: Workspace) -> Build:
        if not build.ok:
            return self.put_failure(build)
        commits = workspace.challenge.commits_of(workspace.spec)
        build = build.replace(commits=commits, at_head=commits == workspace.challenge.heads)
        with atomic_folder(self._root / build.key) as folder:
            artifacts = artifacts_of(workspace)
            safe_fs.remove(workspace.root / "out" / "output")
            for path in ("out", *artifacts):
                safe_fs.copy(safe_fs.inside(workspace.root, path), safe_fs.inside(folder, path))
            build = build.replace(products=artifacts, size=safe_fs.size_of(folder))
            (folder / "build.json").write_text(build.model_dump_json())
        self._evict()
        return build

    def restore(self, build: Build, workspace: Workspace) -> None:
        # Copies, not links: the harness may write to what it is given.
        for path in ("out", *build.products):
            safe_fs.copy(self._root / build.key / path, safe_fs.inside(workspace.root, path))

    def drop(self, stale: Callable[[Build], bool]) -> None:
        for build in filter(stale, self.all()):
            drop_folder(self._root / build.key)

    def _read(self, folder: Path) -> Build:
        return Build.model_validate_json((folder / "build.json").read_bytes())

    def _evict(self) -> None:
        with suppress(FileNotFoundError):  # Another job is evicting too.
            entries = [(f.stat().st_mtime, f) for f in self._root.iterdir() if f.name[0] != "."]
            total = 0
            for used, folder in sorted(entries, reverse=True):
                total += self._read(folder).size
                if total > self._limit and time.time() - used > _IN_USE_SECONDS:
                    drop_folder(folder)


@contextmanager
def atomic_folder(destination: Path) -> Iterator[Path]:
    """A new folder that gets its name once it is filled, unless another process was first."""
    folder = destination.with_name(f".{uuid.uuid4().hex}")
    folder.mkdir()
    try:
        yield folder
        with suppress(OSError):
            folder.rename(destination)
    finally:
        safe_fs.remove(folder)


def drop_folder(folder: Path) -> None:
    """Remove it so that no process, and no later start, finds half of it."""
    with suppress(FileNotFoundError):
        safe_fs.remove(folder.rename(folder.with_name(f".{uuid.uuid4().hex}")))


def artifacts_of(workspace: Workspace) -> tuple[str, ...]:
    """The paths, beside `out/`, that a harness may need when it runs."""
    root = workspace.root
    listed = [*workspace.challenge.project.artifacts, *workspace.config.toolchain.artifacts(root)]
    libraries = [
        str(path.relative_to(root))
        for folder in ("src", "work")
        for path in safe_fs.walk(root / folder)
        if _SHARED_LIBRARY.search(path.name)
        and not (workspace.challenge.root / path.relative_to(root)).exists()
    ]
    return tuple(
        path
        for path in dict.fromkeys([*listed, *libraries])
        if not path.startswith("out/") and safe_fs.inside(root, path).is_file()
    )
