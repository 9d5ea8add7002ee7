"""Where the stages build, replay and test: a pool of workspaces in front of the build cache."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import structlog

from crs.build import progress
from crs.build.cache import Build, BuildCache
from crs.build.incremental.changes import NeedsFullBuild
from crs.build.incremental.recording_store import Recordings
from crs.build.incremental_builder import IncrementalBuilder, Recompile
from crs.build.replay.run import could_not_run, replay_many
from crs.build.replay_cache import ReplayCache
from crs.build.script_builder import ScriptBuilder
from crs.build.workspace import sandbox_tools
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import BuildConfig, Workspace
from crs.build.workspace_pool import Pool, Slot
from crs.challenge.harness_contents import Contents
from crs.errors import headline, with_detail
from crs.model import HEAD, BuildSpec, BuildVariant, Replay

log = structlog.get_logger()

_SLOW_SECONDS = 10
# Each takes a fresh copy to make, and its room on the disk.
_MOST_RECORDINGS = 8


class BuildFailed(Exception):
    pass


class CorePolicy:
    """How a caller shares its core. This one has it to itself."""

    def low_priority(self) -> AbstractContextManager[None]:
        """Around what may take long, so that cheaper work need not wait for it."""
        return nullcontext()

    def idling(self) -> AbstractContextManager[None]:
        """Around what only waits."""
        return nullcontext()


class BuildManager:
    def __init__(
        self,
        config: BuildConfig,
        workspaces: Path,
        builds: Path,
        recompile: Recompile | None = None,
    ) -> None:
        self.config = config
        self.challenge = config.challenge
        self.settings = config.settings
        self.builds_made = 0
        self.core_policy = CorePolicy()
        self.folder = workspaces
        self._cache = BuildCache(builds, config.settings.build_cache_mb)
        # The cause may have been a missing package or a full disk, mended since.
        self._cache.drop_failures()
        self._journal = builds.with_suffix(".jsonl")
        self._toolbox = sandbox_tools.digest(type(config.toolchain))
        setting = _digest(self.challenge.fingerprint, config.sandbox.name, self._toolbox)
        self._recordings = Recordings(builds.with_name("recordings") / setting)
        self._distrusted = self._recordings.folder / ".distrusted"
        self._pool = Pool()
        self._recompile = recompile
        self._script = ScriptBuilder(config, self._pool, self._cache, self._recordings, workspaces)
        self._rebuilder = IncrementalBuilder(
            config, self._pool, self._cache, self._recordings, workspaces
        )
        self.recordings = self._rebuilder.recordings
        self._scripted_commits = [HEAD]
        self._memory = ReplayCache()
        self._lock = threading.Lock()
        self._builders: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def key(self, spec: BuildSpec) -> str:
        """It is the same however the target is built."""
        spec = self._served(spec)
        commits = self.challenge.commits_of(spec)
        setting = [self.challenge.fingerprint, self.config.sandbox.name, spec.variant.value]
        if spec.variant is not BuildVariant.STOCK:
            setting.append(self._toolbox)
        diffs = [(patch.source, patch.diff) for patch in spec.patches]
        return _digest(tuple(setting), commits, diffs)

    def cached(self, spec: BuildSpec) -> Build | None:
        """The script's build if there is one, and else a replayed one where that will do."""
        key = self.key(spec)
        replayed = self._cache.get(f"{key}-replayed") if self._may_replay(spec) else None
        return self._cache.get(key) or replayed

    @property
    def slow(self) -> bool:
        """Whether the first build took long enough for work to be planned around builds."""
        first = self.cached(HEAD)
        return first is not None and first.seconds > _SLOW_SECONDS

    def build(self, spec: BuildSpec) -> Build:
        if build := self.cached(spec):
            return build
        spec = self._served(spec)
        key = self.key(spec)
        with self._building(key):
            return self.cached(spec) or self._make(spec, key)

    def build_incrementally(self, spec: BuildSpec) -> Build | None:
        """As `build`, but None where that would have to run the script."""
        spec = self._served(spec)
        key = self.key(spec)
        with self._building(key), suppress(NeedsFullBuild):
            if not (build := self.cached(spec)) and self._may_replay(spec):
                return self._by_replay(spec, f"{key}-replayed")
            return build
        return None

    @contextmanager
    def built(self, spec: BuildSpec) -> Iterator[Workspace]:
        """A workspace in which the target's harnesses can run. Raises `BuildFailed`."""
        with self._loaded(self._served(spec), self.build(spec)) as workspace:
            yield workspace

    @contextmanager
    def compiled(self, spec: BuildSpec) -> Iterator[Workspace]:
        """A workspace as the script's build left it, fit for the tests. Raises `BuildFailed`."""
        spec = self._served(spec).replace(scripted=True)
        build = self.build(spec)
        while build.ok:
            with self._pool.lend_compiled(build.key) as slot:
                if slot:
                    # The tests run again with no patch, to tell a flaky one from a broken one.
                    slot.untested = build.key == self.key(HEAD)
                    yield slot.workspace
                    return
            # The cache has only the harnesses, and the workspace has gone on to other work.
            with self.core_policy.low_priority():
                build = self._by_script(spec, build.key)
        raise BuildFailed(build.problem)

    def contents(self) -> Contents | None:
        """What went into the harnesses. None unless builds are recorded. Raises `BuildFailed`."""
        self.build(HEAD)
        if self.config.toolchain.recorded and self.challenge.contents is None:
            with self.compiled(HEAD) as workspace:
                self._script.note_contents(workspace, self.key(HEAD))
        return self.challenge.contents

    def replay(self, spec: BuildSpec, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        return self._replay(spec, self.build(spec), harness, inputs)

    def replay_cached(self, spec: BuildSpec, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        """As `replay`, but an input that has run on this build lately is not run again."""
        build = self.build(spec)
        known = self._memory.of(build.key, harness, inputs)
        if missing := [data for data in dict.fromkeys(inputs) if data not in known]:
            known.update(zip(missing, self._replay(spec, build, harness, missing), strict=True))
        return [known[data] for data in inputs]

    def disable_incremental(self, why: str) -> None:
        """Have the script make every stock build from now on, on every node."""
        log.warning(f"{why}, so the script will run each time")
        self._distrusted.touch()

    @contextmanager
    def _building(self, key: str) -> Iterator[None]:
        """One thread at a time builds a key, and cheaper work may overtake it."""
        with self._lock:
            only_builder = self._builders[key]
        with self.core_policy.low_priority(), only_builder:
            yield

    def _served(self, spec: BuildSpec) -> BuildSpec:
        return spec.replace(variant=self.config.toolchain.variant(spec.variant))

    def _may_replay(self, spec: BuildSpec) -> bool:
        replayable = self.config.toolchain.recorded or self._recompile
        if spec.scripted or not replayable or self.key(spec) == self.key(HEAD):
            return False
        return (
            self.key(spec) == self.key(BuildSpec(variant=spec.variant))
            or not self._distrusted.exists()
        )

    def _make(self, spec: BuildSpec, key: str) -> Build:
        reason = ""
        try:
            if self._may_replay(spec):
                try:
                    return self._by_replay(spec, f"{key}-replayed")
                except NeedsFullBuild as declined:
                    reason = str(declined)
            return self._by_script(spec, key, reason)
        except PatchDoesNotApply as error:
            return Build(key=key, ok=False, problem=with_detail("the patch does not apply", error))

    def _by_replay(self, spec: BuildSpec, key: str) -> Build:
        if self._recompile:
            cached = ((base, self._cache.get(self.key(base))) for base in self._scripted_commits)
            bases = [(base, build) for base, build in cached if build and build.ok]
            build = self._rebuilder.recompile(spec, key, bases, self._recompile)
        else:
            build = self._rebuilder.replay(spec, key)
        self.builds_made += 1
        progress.note(self._journal, spec, build, "replay")
        return build

    def _by_script(self, spec: BuildSpec, key: str, reason: str = "") -> Build:
        first = self._cache.get(self.key(HEAD))
        plain = spec.variant is BuildVariant.STOCK and not spec.patches
        traced = key == self.key(HEAD) and not (self._recordings.folder / key).exists()
        if reason and plain and self.slow:
            traced = 0 < len(self._recordings.all()) < _MOST_RECORDINGS
        untested = spec.variant is BuildVariant.STOCK and (
            key == self.key(HEAD) or (spec.scripted and not plain)
        )
        builds = self._script.build(
            spec, key, first, traced=traced and self.config.toolchain.recorded, untested=untested
        )
        for build in builds:
            progress.note(self._journal, spec, build, "script", reason)
        self.builds_made += 1
        self._scripted_commits += [spec] * (plain and key != self.key(HEAD))
        return builds[-1]

    def _replay(
        self, spec: BuildSpec, build: Build, harness: str, inputs: Sequence[bytes]
    ) -> list[Replay]:
        try:
            with self._loaded(self._served(spec), build) as workspace:
                replays = replay_many(workspace, harness, inputs)
        except BuildFailed as failure:
            return [could_not_run(headline(failure))] * len(inputs)
        self._memory.note(build.key, harness, inputs, replays)
        return replays

    @contextmanager
    def _loaded(self, spec: BuildSpec, build: Build) -> Iterator[Workspace]:
        if not build.ok:
            raise BuildFailed(build.problem)
        # A harness may need what the build left beside it, and a recording's tree has that.
        wanted = (self.challenge.commits_of(spec), self.challenge.heads)
        recordings = self._rebuilder.recordings()
        recording = next(
            (r for commits in wanted for r in recordings if r.commits == commits), None
        )

        def choose(idle: list[Slot]) -> Slot | None:
            fitting = [s for s in idle if s.workspace.variant is spec.variant]
            ready = [s for s in fitting if s.has(build.key)]
            spare = [s for s in fitting if not s.untested and s.recording is recording]
            return min(ready, key=lambda s: s.untested, default=None) or max(
                spare, key=lambda s: (s.compiled, bool(s.revisions)), default=None
            )

        def make() -> Slot:
            if recording:
                return self._rebuilder.new_slot(spec.variant, recording)
            return self._script.new_slot(spec.variant)

        with self._pool.lend(choose, make) as slot:
            if not slot.has(build.key):
                slot.unload()
                slot.workspace.check_out(spec)
                self._cache.restore(build, slot.workspace)
                slot.loaded = build
            yield slot.workspace


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
