"""The stages' one way to build and to replay: a pool of workspaces behind the build cache."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path

import structlog

from crs.build import progress
from crs.build.cache import Build, BuildCache
from crs.build.incremental.changes import Commits, NeedsFullBuild
from crs.build.incremental.recording_store import RecordingStore
from crs.build.incremental_builder import IncrementalBuilder, Recompile
from crs.build.replay.run import could_not_run, replay_many
from crs.build.replay_cache import ReplayCache
from crs.build.script_builder import ScriptBuilder
from crs.build.workspace import sandbox_tools
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import BuildConfig, Workspace
from crs.build.workspace_pool import PooledWorkspace, WorkspacePool
from crs.challenge.harness_contents import HarnessContents
from crs.domain import HEAD, BuildSpec, BuildVariant, Replay
from crs.errors import headline, with_detail

log = structlog.get_logger()

PROVISIONAL = BuildSpec(variant=BuildVariant.FUZZ, provisional=True)
"""What is fuzzed until the script has built a new head."""
QUICK_SECONDS = 3
"""The search waits for a build that takes no longer."""

_SLOW_SECONDS = 10
# Each takes a fresh copy to make, and its room on the disk.
_MOST_RECORDINGS = 8
_INCREMENTAL = "-replayed"
"""Ends the key of an incremental build, in the cache and in `builds.jsonl`."""


class BuildFailed(Exception):
    """A build that was needed failed. The message is its `problem`."""


class CorePolicy:
    """Hooks through which a scheduler shares a job's core. The default does not share it."""

    def low_priority(self) -> AbstractContextManager[None]:
        """Around what may take long, so that cheaper work need not wait for it."""
        return nullcontext()

    def idling(self) -> AbstractContextManager[None]:
        """Around what only waits."""
        return nullcontext()


class BuildManager:
    """Builds each spec once, incrementally where it can, and replays inputs on the builds."""

    def __init__(
        self, config: BuildConfig, workspaces: Path, builds: Path, recompile: Recompile | None
    ) -> None:
        self.config = config
        self.challenge = config.challenge
        self.settings = config.settings
        self.core_policy = CorePolicy()
        self.folder = workspaces
        self._cache = BuildCache(builds, config.settings.build_cache_mb)
        self._cache.drop(self._is_stale)
        self._journal = builds.with_suffix(".jsonl")
        self._tools_digest = sandbox_tools.digest(type(config.toolchain))
        self._setting = self.challenge.fingerprint, config.sandbox.name, config.sandbox.system
        setting = _digest(self._setting, self._tools_digest)
        self._recordings = RecordingStore(builds.with_name("recordings") / setting, self.challenge)
        self._recordings.take_up_head(self.key(HEAD))
        self.recordings = self._recordings.usable
        self._incremental_off = self._recordings.folder / ".distrusted"
        self._pool = WorkspacePool(config, workspaces)
        self._recompile = recompile
        self._script = ScriptBuilder(self._pool, self._cache, self._recordings)
        self._incremental = IncrementalBuilder(self._pool, self._cache, self._recordings)
        self._replays = ReplayCache()
        self._builders: dict[str, threading.Lock] = {}

    def key(self, spec: BuildSpec) -> str:
        """A spec's cache key, which is the same however it is built."""
        spec = self._resolved(spec)
        return self._key(self.challenge.commits_of(spec), spec) + "-provisional" * spec.provisional

    def cached(self, spec: BuildSpec) -> Build | None:
        """The full build if there is one, and else an incremental one where that will do."""
        key = self.key(spec)
        if build := self._cache.get(key):
            return build
        return self._cache.get(key + _INCREMENTAL) if self._may_be_incremental(spec) else None

    @property
    def slow(self) -> bool:
        """Whether the first build took long enough for work to be planned around builds."""
        first = self.cached(HEAD)
        return first is not None and first.seconds > _SLOW_SECONDS

    @property
    def starts_provisionally(self) -> bool:
        """Whether the script has yet to build the head, and `PROVISIONAL` may save the wait."""
        if not self._follows_slow_build or self.cached(HEAD):
            return False
        tried = self.cached(PROVISIONAL)
        return tried is None or tried.ok

    def build(self, spec: BuildSpec) -> Build:
        if build := self.cached(spec):
            return build
        spec = self._resolved(spec)
        key = self.key(spec)
        with self._building(key):
            return self.cached(spec) or self._make(spec, key)

    def build_incrementally(self, spec: BuildSpec) -> Build | None:
        """As `build`, but None where that would have to run the script."""
        spec = self._resolved(spec)
        key = self.key(spec)
        with self._building(key), suppress(NeedsFullBuild):
            if not (build := self.cached(spec)) and self._may_be_incremental(spec):
                return self._incremental_build(spec, key)
            return build
        return None

    @contextmanager
    def built(self, spec: BuildSpec) -> Iterator[Workspace]:
        """A workspace in which the spec's harnesses can run. Raises `BuildFailed`."""
        with self._loaded(spec, self.build(spec)) as workspace:
            yield workspace

    @contextmanager
    def compiled(self, spec: BuildSpec) -> Iterator[Workspace]:
        """A workspace as the script's build left it, fit for the tests. Raises `BuildFailed`."""
        spec = self._resolved(spec).replace(scripted=True)
        build = self.build(spec)
        while build.ok:
            with self._pool.lend_compiled(build.key) as lent:
                if lent:
                    # The tests run again with no patch, to tell a flaky one from a broken one.
                    lent.awaits_tests = build.key == self.key(HEAD)
                    yield lent.workspace
                    return
            # The cache has only the harnesses, and the workspace has gone on to other work.
            with self.core_policy.low_priority():
                build = self._full_build(spec, build.key)
        raise BuildFailed(build.problem)

    def contents(self) -> HarnessContents | None:
        """What went into the harnesses. None unless builds are recorded. Raises `BuildFailed`."""
        self.build(HEAD)
        if self.config.toolchain.recorded and self.challenge.contents is None:
            with self.compiled(HEAD) as workspace:
                self._script.save_contents(workspace, self.key(HEAD))
        return self.challenge.contents

    def replay(self, spec: BuildSpec, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        return self._replay(spec, self.build(spec), harness, inputs)

    def replay_cached(self, spec: BuildSpec, harness: str, inputs: Sequence[bytes]) -> list[Replay]:
        """As `replay`, but an input that has run on this build lately is not run again."""
        build = self.build(spec)
        known = self._replays.of(build.key, harness, inputs)
        if missing := [data for data in dict.fromkeys(inputs) if data not in known]:
            known.update(zip(missing, self._replay(spec, build, harness, missing), strict=True))
        return [known[data] for data in inputs]

    def disable_incremental(self, why: str) -> None:
        """Have the script make every stock build from now on, on every node."""
        log.warning("incremental builds are off", detail=why)
        self._incremental_off.touch()

    @contextmanager
    def _building(self, key: str) -> Iterator[None]:
        """One thread at a time builds a key, at low priority."""
        with self.core_policy.low_priority(), self._builders.setdefault(key, threading.Lock()):
            yield

    def _key(self, commits: Commits, spec: BuildSpec) -> str:
        tools = "" if spec.variant is BuildVariant.STOCK else self._tools_digest
        diffs = [(patch.source, patch.diff) for patch in spec.patches]
        return _digest(self._setting, spec.variant.value, tools, commits, diffs)

    def _is_stale(self, build: Build) -> bool:
        """A failure's cause may have been a missing package or a full disk, fixed since."""
        return not build.ok or (build.commits == self.challenge.heads and not build.at_head)

    def _full_builds(self) -> list[Build]:
        """The script's stock builds of unpatched commits, those of earlier runs too."""
        return [build for build in self._cache.all() if build.key == self._key(build.commits, HEAD)]

    @cached_property
    def _follows_slow_build(self) -> bool:
        """Whether this head is new, and the script was never quick with those before it."""
        earlier = [build.seconds for build in self._full_builds() if build.at_head]
        slow = min(earlier, default=0) > QUICK_SECONDS
        return slow and self._may_be_incremental(PROVISIONAL) and not self.cached(HEAD)

    def _resolved(self, spec: BuildSpec) -> BuildSpec:
        """With the variant that the toolchain builds for the one that was asked for."""
        return spec.replace(variant=self.config.toolchain.variant(spec.variant))

    def _may_be_incremental(self, spec: BuildSpec) -> bool:
        supported = self.config.toolchain.recorded or self._recompile
        if spec.scripted or not supported or self.key(spec) == self.key(HEAD):
            return False
        return (
            self.key(spec) == self.key(BuildSpec(variant=spec.variant))
            or not self._incremental_off.exists()
        )

    def _make(self, spec: BuildSpec, key: str) -> Build:
        reason = ""
        try:
            if self._may_be_incremental(spec):
                try:
                    return self._incremental_build(spec, key)
                except NeedsFullBuild as declined:
                    reason = str(declined)
            if spec.provisional:
                return self._cache.put_failure(Build(key=key, ok=False, problem=reason))
            return self._full_build(spec, key, reason)
        except PatchDoesNotApply as error:
            return Build(key=key, ok=False, problem=with_detail("the patch does not apply", error))

    def _incremental_build(self, spec: BuildSpec, key: str) -> Build:
        key += _INCREMENTAL
        if self._recompile:
            build = self._incremental.recompile(spec, key, self._full_builds(), self._recompile)
        else:
            build = self._incremental.from_recording(spec, key)
        progress.record(self._journal, spec, build, "incremental")
        return build

    def _full_build(self, spec: BuildSpec, key: str, reason: str = "") -> Build:
        head = self.key(HEAD)
        first, stock = self._cache.get(head), spec.variant is BuildVariant.STOCK
        plain = stock and not spec.patches
        traced = key == head and not (self._recordings.folder / key).exists()
        if reason and plain and self.slow:
            traced = 0 < len(self._recordings.all()) < _MOST_RECORDINGS
        traced &= self.config.toolchain.recorded
        awaits_tests = stock and (key == head or (spec.scripted and not plain))
        builds = self._script.build(spec, key, first, traced=traced, awaits_tests=awaits_tests)
        for build in builds:
            progress.record(self._journal, spec, build, "script", reason)
        return builds[-1]

    def _replay(
        self, spec: BuildSpec, build: Build, harness: str, inputs: Sequence[bytes]
    ) -> list[Replay]:
        try:
            with self._loaded(spec, build) as workspace:
                replays = replay_many(workspace, harness, inputs)
        except BuildFailed as failure:
            return [could_not_run(headline(failure))] * len(inputs)
        self._replays.note(build.key, harness, inputs, replays)
        return replays

    @contextmanager
    def _loaded(self, spec: BuildSpec, build: Build) -> Iterator[Workspace]:
        if not build.ok:
            raise BuildFailed(build.problem)
        spec = self._resolved(spec)
        # A harness may need what the build left beside it, and a recording's tree has that.
        wanted = (self.challenge.commits_of(spec), self.challenge.heads, build.base)
        found = (r for commits in wanted for r in self.recordings() if r.commits == commits)
        recording = next(found, None)

        def choose(idle: list[PooledWorkspace]) -> PooledWorkspace | None:
            ready = [w for w in idle if w.has(build.key)]
            spare = [w for w in idle if not w.awaits_tests and w.recording is recording]
            return min(ready, key=lambda w: w.awaits_tests, default=None) or max(
                spare, key=lambda w: (w.compiled, bool(w.revisions)), default=None
            )

        with self._pool.lend(spec.variant, choose, recording) as lent:
            if not lent.has(build.key):
                lent.unload()
                lent.workspace.check_out(spec)
                self._cache.restore(build, lent.workspace)
                lent.loaded = build
            yield lent.workspace


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
