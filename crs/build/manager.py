"""Where the stages build, replay and test: a pool of workspaces in front of the build cache."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import structlog

from crs.build import progress, toolbox
from crs.build.cache import Build, BuildCache
from crs.build.checkout import PatchDoesNotApply
from crs.build.incremental.changes import Unfaithful
from crs.build.incremental.recordings import Recordings
from crs.build.pool import Pool, Slot
from crs.build.rebuilder import Rebuilder
from crs.build.replay import could_not_run, replay_many
from crs.build.replay_cache import Memory
from crs.build.script_builder import ScriptBuilder
from crs.build.workspace import Workshop, Workspace
from crs.challenge.contents import Contents
from crs.errors import headline, with_detail
from crs.model import HEAD, Flavour, Replay, Target

log = structlog.get_logger()

_SLOW_SECONDS = 10
# Each takes a fresh copy to make, and its room on the disk.
_MOST_RECORDINGS = 8


class BuildFailed(Exception):
    pass


class Pacing:
    """How a caller shares its core. This one has it to itself."""

    def overtakable(self) -> AbstractContextManager[None]:
        """Around what may take long, so that cheaper work need not wait for it."""
        return nullcontext()

    def idling(self) -> AbstractContextManager[None]:
        """Around what only waits."""
        return nullcontext()


class Lab:
    def __init__(self, shop: Workshop, workspaces: Path, builds: Path) -> None:
        self.shop = shop
        self.challenge = shop.challenge
        self.settings = shop.settings
        self.builds_made = 0
        self.pacing = Pacing()
        self.folder = workspaces
        self._cache = BuildCache(builds, shop.settings.build_cache_mb)
        # The cause may have been a missing package or a full disk, mended since.
        self._cache.drop_failures()
        self._journal = builds.with_suffix(".jsonl")
        setting = _digest(self.challenge.fingerprint, shop.sandbox.name, toolbox.digest())
        self._recordings = Recordings(builds.with_name("recordings") / setting)
        self._distrusted = self._recordings.folder / ".distrusted"
        self._pool = Pool()
        self._script = ScriptBuilder(shop, self._pool, self._cache, self._recordings, workspaces)
        self._rebuilder = Rebuilder(shop, self._pool, self._cache, self._recordings, workspaces)
        self.recordings = self._rebuilder.recordings
        self._scripted_commits = [HEAD]
        self._memory = Memory()
        self._lock = threading.Lock()
        self._builders: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def key(self, target: Target) -> str:
        """It is the same however the target is built."""
        target = self._served(target)
        commits = self.challenge.commits_of(target)
        setting = [self.challenge.fingerprint, self.shop.sandbox.name, target.flavour.value]
        if target.flavour is not Flavour.STOCK:
            setting.append(toolbox.digest())
        diffs = [(patch.source, patch.diff) for patch in target.patches]
        return _digest(tuple(setting), commits, diffs)

    def cached(self, target: Target) -> Build | None:
        """The script's build if there is one, and else a replayed one where that will do."""
        key = self.key(target)
        replayed = self._cache.get(f"{key}-replayed") if self._may_replay(target) else None
        return self._cache.get(key) or replayed

    @property
    def slow(self) -> bool:
        """Whether the first build took long enough for work to be planned around builds."""
        first = self.cached(HEAD)
        return first is not None and first.seconds > _SLOW_SECONDS

    def build(self, target: Target) -> Build:
        if build := self.cached(target):
            return build
        target = self._served(target)
        key = self.key(target)
        with self._building(key):
            return self.cached(target) or self._make(target, key)

    def build_by_replay(self, target: Target) -> Build | None:
        """As `build`, but None where that would have to run the script."""
        target = self._served(target)
        key = self.key(target)
        with self._building(key), suppress(Unfaithful):
            if not (build := self.cached(target)) and self._may_replay(target):
                return self._by_replay(target, f"{key}-replayed")
            return build
        return None

    @contextmanager
    def built(self, target: Target) -> Iterator[Workspace]:
        """A workspace in which the target's harnesses can run. Raises `BuildFailed`."""
        with self._loaded(self._served(target), self.build(target)) as workspace:
            yield workspace

    @contextmanager
    def compiled(self, target: Target) -> Iterator[Workspace]:
        """A workspace as the script's build left it, fit for the tests. Raises `BuildFailed`."""
        target = self._served(target).but(scripted=True)
        build = self.build(target)
        while build.ok:
            with self._pool.lend_compiled(build.key) as slot:
                if slot:
                    # The tests run again with no patch, to tell a flaky one from a broken one.
                    slot.untested = build.key == self.key(HEAD)
                    yield slot.workspace
                    return
            # The cache has only the harnesses, and the workspace has gone on to other work.
            with self.pacing.overtakable():
                build = self._by_script(target, build.key)
        raise BuildFailed(build.problem)

    def contents(self) -> Contents | None:
        """What went into the harnesses. None for Java and kernels. Raises `BuildFailed`."""
        self.build(HEAD)
        if self.shop.kind.recorded and self.challenge.contents is None:
            with self.compiled(HEAD) as workspace:
                self._script.note_contents(workspace, self.key(HEAD))
        return self.challenge.contents

    def replay(self, target: Target, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        return self._replay(target, self.build(target), harness, inputs)

    def recall(self, target: Target, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        """As `replay`, but an input that has run on this build lately is not run again."""
        build = self.build(target)
        known = self._memory.of(build.key, harness, inputs)
        if missing := [data for data in dict.fromkeys(inputs) if data not in known]:
            known.update(zip(missing, self._replay(target, build, harness, missing), strict=True))
        return [known[data] for data in inputs]

    def distrust_replays(self, why: str) -> None:
        """Have the script make every stock build from now on, on every node."""
        log.warning(f"{why}, so the script will run each time")
        self._distrusted.touch()

    @contextmanager
    def _building(self, key: str) -> Iterator[None]:
        """One thread at a time builds a key, and cheaper work may overtake it."""
        with self._lock:
            only_builder = self._builders[key]
        with self.pacing.overtakable(), only_builder:
            yield

    def _served(self, target: Target) -> Target:
        return target.but(flavour=self.shop.kind.flavour(target.flavour))

    def _may_replay(self, target: Target) -> bool:
        """A kernel's own build is as quick as a replay would be."""
        if target.scripted or self.shop.kind.exact or self.key(target) == self.key(HEAD):
            return False
        return (
            self.key(target) == self.key(Target(flavour=target.flavour))
            or not self._distrusted.exists()
        )

    def _make(self, target: Target, key: str) -> Build:
        reason = ""
        try:
            if self._may_replay(target):
                try:
                    return self._by_replay(target, f"{key}-replayed")
                except Unfaithful as declined:
                    reason = str(declined)
            return self._by_script(target, key, reason)
        except PatchDoesNotApply as error:
            return Build(key=key, ok=False, problem=with_detail("the patch does not apply", error))

    def _by_replay(self, target: Target, key: str) -> Build:
        if self.shop.kind.recorded:
            build = self._rebuilder.replay(target, key)
        else:
            bases = [(base, self._cache.get(self.key(base))) for base in self._scripted_commits]
            build = self._rebuilder.recompile(target, key, [(t, b) for t, b in bases if b and b.ok])
        self.builds_made += 1
        progress.note(self._journal, target, build, "replay")
        return build

    def _by_script(self, target: Target, key: str, reason: str = "") -> Build:
        first = self._cache.get(self.key(HEAD))
        plain = target.flavour is Flavour.STOCK and not target.patches
        traced = key == self.key(HEAD) and not (self._recordings.folder / key).exists()
        if reason and plain and self.slow:
            traced = 0 < len(self._recordings.all()) < _MOST_RECORDINGS
        untested = target.flavour is Flavour.STOCK and (
            key == self.key(HEAD) or (target.scripted and not plain)
        )
        builds = self._script.build(
            target, key, first, traced=traced and self.shop.kind.recorded, untested=untested
        )
        for build in builds:
            progress.note(self._journal, target, build, "script", reason)
        self.builds_made += 1
        self._scripted_commits += [target] * (plain and key != self.key(HEAD))
        return builds[-1]

    def _replay(
        self, target: Target, build: Build, harness: str, inputs: Sequence[bytes]
    ) -> list[Replay]:
        try:
            with self._loaded(self._served(target), build) as workspace:
                replays = replay_many(workspace, harness, inputs)
        except BuildFailed as failure:
            return [could_not_run(headline(failure))] * len(inputs)
        self._memory.note(build.key, harness, inputs, replays)
        return replays

    @contextmanager
    def _loaded(self, target: Target, build: Build) -> Iterator[Workspace]:
        if not build.ok:
            raise BuildFailed(build.problem)
        # A harness may need what the build left beside it, and a recording's tree has that.
        wanted = (self.challenge.commits_of(target), self.challenge.heads)
        recordings = self._rebuilder.recordings()
        recording = next(
            (r for commits in wanted for r in recordings if r.commits == commits), None
        )

        def choose(idle: list[Slot]) -> Slot | None:
            fitting = [s for s in idle if s.workspace.flavour is target.flavour]
            ready = [s for s in fitting if s.has(build.key)]
            spare = [s for s in fitting if not s.untested and s.recording is recording]
            return min(ready, key=lambda s: s.untested, default=None) or max(
                spare, key=lambda s: (s.compiled, bool(s.revisions)), default=None
            )

        def make() -> Slot:
            if recording:
                return self._rebuilder.new_slot(target.flavour, recording)
            return self._script.new_slot(target.flavour)

        with self._pool.lend(choose, make) as slot:
            if not slot.has(build.key):
                slot.unload()
                slot.workspace.check_out(target)
                self._cache.restore(build, slot.workspace)
                slot.loaded = build
            yield slot.workspace


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
