"""Where the stages build, replay and test: a pool of workspaces in front of the build cache."""

import hashlib
import re
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import structlog

from crs.build import toolbox
from crs.build.cache import Build, BuildCache
from crs.build.checkout import PatchDoesNotApply
from crs.build.memory import Memory
from crs.build.replay import could_not_run, replay_many
from crs.build.workspace import Workshop, Workspace
from crs.model import Flavour, Replay, Target
from crs.process import Completed
from crs.store import trees

log = structlog.get_logger()

_KILLED = 128
_COMPILER_ERROR = re.compile(r"(?m)^\S+:\d+:.{0,20}\berror: .{0,300}(?:\n.{0,200})?")


class BuildFailed(Exception):
    pass


@dataclass
class _Slot:
    workspace: Workspace
    loaded: Build | None = None
    """The build whose harnesses are in place."""
    compiled: bool = False
    """Whether that build was made here, so that what the tests need is in place too."""
    revisions: set[str | None] = field(default_factory=set)
    """The commits that have been compiled here; None is the head."""


class Lab:
    def __init__(self, shop: Workshop, workspaces: Path, builds: Path) -> None:
        self.shop = shop
        self.challenge = shop.challenge
        self.settings = shop.settings
        self.builds_made = 0
        self.folder = workspaces
        self._cache = BuildCache(builds, shop.settings.build_cache_mb)
        # The cause may have been a missing package or a full disk, mended since.
        self._cache.drop_failures()
        self._memory = Memory()
        self._lean: bool | None = None
        self._idle: list[_Slot] = []
        self._heads: dict[Flavour, Path] = {}
        self._lock = threading.Lock()
        self._building: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def key(self, target: Target) -> str:
        target = self._served(target)
        commits = self.challenge.commits_of(target)
        setting = [self.challenge.fingerprint, self.shop.sandbox.name, target.flavour.value]
        if target.flavour is not Flavour.STOCK:
            setting.append(toolbox.digest())
        diffs = [(patch.source, patch.diff) for patch in target.patches]
        return hashlib.sha256(repr((tuple(setting), commits, diffs)).encode()).hexdigest()[:20]

    def build(self, target: Target) -> Build:
        target = self._served(target)
        key = self.key(target)
        with self._lock:
            only_builder = self._building[key]
        with only_builder:
            if cached := self._cache.get(key):
                return cached
            with self._slot(target, key) as slot:
                return self._compile(slot, target, key)

    @contextmanager
    def built(self, target: Target) -> Iterator[Workspace]:
        """A workspace in which the target's harnesses can run. Raises `BuildFailed`."""
        target = self._served(target)
        build = self.build(target)
        if not build.ok:
            raise BuildFailed(build.problem)
        with self._slot(target, build.key) as slot:
            if not slot.loaded or slot.loaded.key != build.key:
                self._unload(slot)
                slot.workspace.check_out(target)
                self._cache.restore(build, slot.workspace)
                slot.loaded = build
            yield slot.workspace

    def replay(self, target: Target, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        try:
            with self.built(target) as workspace:
                replays = replay_many(workspace, harness, inputs)
        except BuildFailed as failure:
            return [could_not_run(str(failure).partition("\n")[0])] * len(inputs)
        self._memory.note(self.key(target), harness, inputs, replays)
        return replays

    def recall(self, target: Target, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        """As `replay`, but an input that has run on this build lately is not run again."""
        known = self._memory.of(self.key(target), harness, inputs)
        if missing := [data for data in dict.fromkeys(inputs) if data not in known]:
            known.update(zip(missing, self.replay(target, harness, missing), strict=True))
        return [known[data] for data in inputs]

    def run_tests(self, target: Target) -> Completed:
        """Raises `BuildFailed`."""
        with self.compiled(target) as workspace:
            return workspace.run_tests()

    @contextmanager
    def compiled(self, target: Target) -> Iterator[Workspace]:
        """A workspace as the script's build left it, fit for the tests. Raises `BuildFailed`."""
        key = self.key(target)
        with self._slot(target, key) as slot:
            if not (slot.compiled and slot.loaded and slot.loaded.key == key):
                build = self._compile(slot, target, key)
                if not build.ok:
                    raise BuildFailed(build.problem)
            yield slot.workspace

    def _served(self, target: Target) -> Target:
        return target.but(flavour=self.shop.kind.flavour(target.flavour))

    def _compile(self, slot: _Slot, target: Target, key: str) -> Build:
        self._unload(slot)
        try:
            slot.workspace.check_out(target)
        except PatchDoesNotApply as error:
            return Build(key=key, ok=False, problem=f"the patch does not apply:\n{error}")
        done = self._make(slot.workspace)
        failed = not done.ok and done.ending == "exited"
        stale = slot.revisions - {target.commit} and not self.shop.kind.exact
        if failed and (stale or not _COMPILER_ERROR.search(done.text)):
            # Chance or what another revision left behind may be the cause, and failures are cached.
            slot.workspace.discard()
            slot.workspace, slot.revisions = self._new_workspace(target, clean=True), set()
            slot.workspace.check_out(target)
            done = self._make(slot.workspace)
        slot.revisions.add(target.commit)
        self.builds_made += 1
        log.debug(
            "built", key=key, commit=target.commit, ok=done.ok, seconds=round(done.seconds, 1)
        )
        problem = "" if done.ok else f"the build {done.how}:\n{_complaint(done)}"
        build = Build(key=key, ok=done.ok, problem=problem, seconds=done.seconds)
        if done.ending == "exited" and done.code < _KILLED:
            build = self._cache.put(build, slot.workspace)
        else:
            if done.ending == "timed out" and target.flavour is not Flavour.STOCK:
                # Each stretch of fuzzing would wait as long again, and the stock build will do.
                self._cache.put(build, slot.workspace)
            slot.workspace.discard()  # It may hold half-written objects.
        if build.ok:
            slot.loaded, slot.compiled = build, True
            self._keep_head(slot.workspace)
        return build

    def _keep_head(self, workspace: Workspace) -> None:
        """Even with every object in the compiler cache, a kernel's first build takes minutes."""
        plain = workspace.target == Target(flavour=workspace.flavour)
        if self.shop.kind.exact and plain and workspace.flavour not in self._heads:
            folder = self.folder / f"head-{uuid.uuid4().hex[:8]}"
            trees.copy(workspace.root / "src", folder)
            self._heads[workspace.flavour] = folder

    def _make(self, workspace: Workspace) -> Completed:
        """Tests run only on stock builds, so the others leave them out where a challenge can."""
        if workspace.flavour is Flavour.STOCK or self._lean is False or self.shop.kind.one_build:
            return workspace.build()
        done = workspace.build(harnesses_only=True)
        if self._lean or (done.ok and _harnesses_run(workspace)):
            self._lean = True
        elif (done := workspace.build()).ok:
            self._lean = False
        return done

    def _unload(self, slot: _Slot) -> None:
        """Put `out/` back as the challenge has it: `make` would take restored files for its own."""
        root = slot.workspace.root
        if slot.loaded and not slot.compiled:
            for path in slot.loaded.products:
                trees.remove(trees.inside(root, path))
        original = self.challenge.root / "out"
        trees.remove(root / "out")
        if original.is_dir() and not original.is_symlink():
            trees.copy(original, root / "out")
            trees.make_writable(root / "out")
        (root / "out").mkdir(exist_ok=True)
        slot.loaded, slot.compiled = None, False

    def _new_workspace(self, target: Target, *, clean: bool = False) -> Workspace:
        built = None if clean else self._heads.get(target.flavour, self._heads.get(Flavour.STOCK))
        return Workspace(self.shop, self.folder / uuid.uuid4().hex[:8], target.flavour, built)

    @contextmanager
    def _slot(self, target: Target, key: str) -> Iterator[_Slot]:
        with self._lock:
            fitting = [s for s in self._idle if s.workspace.flavour is target.flavour]
            ready = [s for s in fitting if s.loaded and s.loaded.key == key]
            slot = max(
                ready or fitting, key=lambda s: (s.compiled, bool(s.revisions)), default=None
            )
            if slot:
                self._idle.remove(slot)
        slot = slot or _Slot(self._new_workspace(target))
        # After an exception its state is unknown, so it is never used again.
        sound = False
        try:
            yield slot
            sound = slot.workspace.root.exists() and not slot.workspace.spoilt
        finally:
            if sound:
                with self._lock:
                    self._idle.append(slot)
            else:
                slot.workspace.discard()


def _harnesses_run(workspace: Workspace) -> bool:
    harnesses = workspace.challenge.project.harnesses
    return all(
        each.has_binary and replay_many(workspace, key, [b"\n"])[0].clean
        for key, each in harnesses.items()
    )


def _complaint(done: Completed) -> str:
    """The end of a log, after the first compiler errors: a parallel build goes on past those."""
    tail = done.tail()
    errors = _COMPILER_ERROR.findall(done.text)[:5]
    return "\n".join([*(error for error in errors if error not in tail), tail])
