"""The workspaces of a process, each lent to one job at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crs import cancellation
from crs.build.cache import Build
from crs.build.incremental.build_tree import BuildTree
from crs.build.incremental.recording import Recording
from crs.build.workspace.workspace import Workspace
from crs.store import trees


@dataclass(eq=False)
class Slot:
    workspace: Workspace
    tree: BuildTree | None = None
    """Set if it starts from a recording. Then the script never runs here."""
    loaded: Build | None = None
    """The build whose harnesses are in place."""
    compiled: bool = False
    """Whether the script made that build here, so that what the tests need is in place too."""
    untested: bool = False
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
                trees.remove(trees.inside(root, path))
            if self.tree:
                self.tree.forget([f"/{path}" for path in self.loaded.products])
        original = self.workspace.challenge.root / "out"
        trees.remove(root / "out")
        if original.is_dir() and not original.is_symlink():
            trees.copy(original, root / "out")
            trees.make_writable(root / "out")
        (root / "out").mkdir(exist_ok=True)
        self.loaded, self.compiled, self.untested = None, False, False


class Pool:
    def __init__(self) -> None:
        self._idle: list[Slot] = []
        self._lent: set[Slot] = set()
        self._awaited: list[str] = []
        self._changed = threading.Condition()

    @contextmanager
    def lend(
        self, choose: Callable[[list[Slot]], Slot | None], make: Callable[[], Slot]
    ) -> Iterator[Slot]:
        """`choose` is given the idle slots, the one that has been idle for longest first."""
        with self._changed:
            free = [s for s in self._idle if not (s.compiled and any(map(s.has, self._awaited)))]
            if slot := choose(free):
                self._take(slot)
        with self._returning(slot or make()) as slot:
            yield slot

    @contextmanager
    def lend_compiled(self, key: str) -> Iterator[Slot | None]:
        """The slot in which the script made a build. Waiting for it is cheaper than building."""
        with self._changed:
            self._awaited.append(key)
            try:
                while (slot := self._compiled(key)) in self._lent:
                    cancellation.current().check()
                    self._changed.wait(0.2)
            finally:
                self._awaited.remove(key)
            if slot:
                self._take(slot)
        if slot is None:
            yield None
            return
        with self._returning(slot):
            yield slot

    def _compiled(self, key: str) -> Slot | None:
        return next((s for s in (*self._idle, *self._lent) if s.compiled and s.has(key)), None)

    def _take(self, slot: Slot) -> None:
        self._idle.remove(slot)
        self._lent.add(slot)

    @contextmanager
    def _returning(self, slot: Slot) -> Iterator[Slot]:
        with self._changed:
            self._lent.add(slot)
        # After an exception its state is unknown, so it is never used again.
        sound = False
        try:
            yield slot
            sound = slot.workspace.root.exists() and not slot.workspace.damaged
        finally:
            with self._changed:
                self._lent.remove(slot)
                self._idle += [slot] * sound
                self._changed.notify_all()
            if not sound:
                slot.workspace.discard()
