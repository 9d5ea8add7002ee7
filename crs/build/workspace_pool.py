"""The workspaces of a process, each lent to one job at a time."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from crs import cancellation
from crs.build.cache import Build
from crs.build.incremental.build_tree import BuildTree
from crs.build.incremental.recording import Recording
from crs.build.workspace.workspace import BuildConfig, Workspace
from crs.domain import BuildVariant
from crs.store import safe_fs


@dataclass(eq=False)
class PooledWorkspace:
    """A workspace of the pool, and what is known of the build that it holds."""

    workspace: Workspace
    tree: BuildTree | None = None
    """Set if it starts from a recording. Then the script never runs here."""
    loaded: Build | None = None
    """The build whose harnesses are in place."""
    compiled: bool = False
    """Whether the script made that build here, so that what the tests need is in place too."""
    awaits_tests: bool = False
    """Whether the tests are likely to come for it, so that building over it would cost a build."""
    revisions: set[str | None] = field(default_factory=set)
    """The commits that the script has built here; None is the head."""

    @property
    def recording(self) -> Recording | None:
        return self.tree.recording if self.tree else None

    def has(self, key: str) -> bool:
        return self.loaded is not None and self.loaded.key == key

    def unload(self) -> None:
        """Put `out/` back as the challenge has it: `make` would take restored files for its own."""
        root = self.workspace.root
        if self.loaded and not self.compiled:
            for path in self.loaded.products:
                safe_fs.remove(safe_fs.inside(root, path))
            if self.tree:
                self.tree.forget([f"/{path}" for path in self.loaded.products])
        original = self.workspace.challenge.root / "out"
        safe_fs.remove(root / "out")
        if original.is_dir() and not original.is_symlink():
            safe_fs.copy(original, root / "out")
            safe_fs.make_writable(root / "out")
        (root / "out").mkdir(exist_ok=True)
        self.loaded, self.compiled, self.awaits_tests = None, False, False


class WorkspacePool:
    """Lends idle workspaces, and makes a new one in `folder` when none of them fits."""

    def __init__(self, config: BuildConfig, folder: Path) -> None:
        self.config = config
        self._folder = folder
        self._built_heads: dict[BuildVariant, Path] = {}
        self._idle: list[PooledWorkspace] = []
        self._lent: set[PooledWorkspace] = set()
        self._awaited: list[str] = []
        self._changed = threading.Condition()

    def new_workspace(self, variant: BuildVariant, built: Path | None = None) -> Workspace:
        return Workspace(self.config, self._folder / uuid.uuid4().hex[:8], variant, built)

    def keep_built_head(self, workspace: Workspace) -> None:
        """Have new workspaces start from this one's `src/`, in which the head is built."""
        if workspace.variant not in self._built_heads:
            folder = self._folder / f"head-{uuid.uuid4().hex[:8]}"
            safe_fs.copy(workspace.root / "src", folder)
            self._built_heads[workspace.variant] = folder

    @contextmanager
    def lend(
        self,
        variant: BuildVariant,
        choose: Callable[[list[PooledWorkspace]], PooledWorkspace | None],
        recording: Recording | None = None,
    ) -> Iterator[PooledWorkspace]:
        """`choose` gets the variant's idle ones, oldest first. A new one copies `recording`."""
        with self._changed:
            free = [w for w in self._idle if not (w.compiled and any(map(w.has, self._awaited)))]
            if lent := choose([w for w in free if w.workspace.variant is variant]):
                self._take(lent)
        if lent is None:
            heads = {} if recording else self._built_heads
            new = self.new_workspace(variant, heads.get(variant, heads.get(BuildVariant.STOCK)))
            lent = PooledWorkspace(new, BuildTree(new, recording) if recording else None)
        with self._returning(lent):
            yield lent

    @contextmanager
    def lend_compiled(self, key: str) -> Iterator[PooledWorkspace | None]:
        """The one in which the script made a build. Waiting for it is cheaper than building."""
        with self._changed:
            self._awaited.append(key)
            try:
                while (lent := self._compiled(key)) in self._lent:
                    cancellation.current().check()
                    self._changed.wait(0.2)
            finally:
                self._awaited.remove(key)
            if lent:
                self._take(lent)
        with self._returning(lent) if lent else nullcontext():
            yield lent

    def _compiled(self, key: str) -> PooledWorkspace | None:
        return next((w for w in (*self._idle, *self._lent) if w.compiled and w.has(key)), None)

    def _take(self, lent: PooledWorkspace) -> None:
        self._idle.remove(lent)
        self._lent.add(lent)

    @contextmanager
    def _returning(self, lent: PooledWorkspace) -> Iterator[None]:
        with self._changed:
            self._lent.add(lent)
        # After an exception its state is unknown, so it is never used again.
        sound = False
        try:
            yield
            sound = lent.workspace.root.exists() and not lent.workspace.damaged
        finally:
            with self._changed:
                self._lent.remove(lent)
                self._idle += [lent] * sound
                self._changed.notify_all()
            if not sound:
                lent.workspace.discard()
