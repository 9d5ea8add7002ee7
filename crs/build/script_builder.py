"""Full builds, which the challenge's own script makes."""

import re
import threading

from crs.build import progress
from crs.build.cache import Build, BuildCache
from crs.build.diagnosis.failed_build import explain
from crs.build.harness_contents.find import find_contents
from crs.build.incremental.recording_store import RecordingStore
from crs.build.replay.run import replay_many
from crs.build.workspace.workspace import Workspace
from crs.build.workspace_pool import PooledWorkspace, WorkspacePool
from crs.domain import HEAD, BuildSpec, BuildVariant
from crs.process import Completed
from crs.store import safe_fs

_KILLED = 128
_COMPILER_ERROR = re.compile(r"(?m)^\S+:\d+:.{0,20}\berror: |^\[ERROR\] \S+\.java:\[\d+")


class ScriptBuilder:
    """Makes full builds, and records those that incremental builds will start from."""

    def __init__(self, pool: WorkspacePool, cache: BuildCache, recordings: RecordingStore) -> None:
        self._config = pool.config
        self._pool = pool
        self._cache = cache
        self._recordings = recordings
        self._can_skip_tests: bool | None = None
        # More builds than cores would only all end later.
        self._free_cores = threading.Semaphore(pool.config.jobs)

    def build(
        self, spec: BuildSpec, key: str, first: Build | None, *, traced: bool, awaits_tests: bool
    ) -> list[Build]:
        """Each run of the script, of which the last counts. Raises `PatchDoesNotApply`.

        `first` is the build of the head. If `traced`, the build is recorded, and if `awaits_tests`,
        its workspace is kept for the tests.
        """
        tracks_dependencies = self._config.toolchain.tracks_dependencies

        def choose(idle: list[PooledWorkspace]) -> PooledWorkspace | None:
            if traced:
                return None  # What an earlier build left would hide commands from the trace.
            used = [w for w in idle if not w.tree and (w.revisions or tracks_dependencies)]
            spare = [w for w in used if not w.awaits_tests]
            crowded = len(used) > self._config.jobs + 1
            waiting = (w for w in used if w.workspace.spec.patches)
            return spare[-1] if spare else next(waiting, None) if crowded else None

        with self._free_cores, self._pool.lend(spec.variant, choose) as lent:
            lent.unload()
            lent.workspace.check_out(spec)
            runs = self._run(lent.workspace, first, traced=traced)
            failed = not runs[-1].ok and runs[-1].ending == "exited"
            stale = lent.revisions - {spec.commit} and not tracks_dependencies
            if failed and (stale or not _COMPILER_ERROR.search(runs[-1].text)):
                # Failures are cached, and the cause may be chance, the tracer, or what another
                # revision left behind.
                lent.workspace.discard()
                lent.workspace, lent.revisions = self._pool.new_workspace(spec.variant), set()
                lent.workspace.check_out(spec)
                runs += self._run(lent.workspace, first, traced=(traced := False))
            lent.revisions.add(spec.commit)
            builds = [Build(key=key, ok=done.ok, seconds=done.seconds) for done in runs]
            builds[-1] = build = self._keep(lent.workspace, builds[-1], runs[-1], traced=traced)
            if build.ok:
                lent.loaded, lent.compiled, lent.awaits_tests = build, True, awaits_tests
                # Even with every object in the compiler cache, a fresh kernel build takes minutes.
                if tracks_dependencies and not (spec.source or spec.commit or spec.patches):
                    self._pool.keep_built_head(lent.workspace)
            return builds

    def save_contents(self, workspace: Workspace, key: str) -> None:
        """Find and store what went into the harnesses of the head, which is built there."""
        if self._config.toolchain.recorded:
            challenge = self._config.challenge
            recording = next((r for r in self._recordings.all() if r.folder.name == key), None)
            challenge.keep_contents(find_contents(challenge, workspace.root, recording))

    def _keep(self, workspace: Workspace, build: Build, done: Completed, *, traced: bool) -> Build:
        build = build.replace(
            problem="" if done.ok else explain(done), commands=workspace.commands_run()
        )
        if done.ending == "exited" and done.code < _KILLED:
            if traced and done.ok:
                safe_fs.remove(workspace.root / "out" / "output")  # The logs of `run.sh`.
                # First, or others would find the build in the cache and not its recording.
                self._recordings.add(workspace, build.key)
            safe_fs.remove(workspace.exchange / "trace")
            if done.ok and workspace.spec.replace(scripted=False) == HEAD:
                self.save_contents(workspace, build.key)
            return self._cache.put(build, workspace)
        if done.ending == "timed out" and workspace.variant is not BuildVariant.STOCK:
            # Each fuzzing round would wait as long again, and the stock build will do.
            self._cache.put(build, workspace)
        workspace.discard()  # It may hold half-written objects.
        return build

    def _run(self, workspace: Workspace, first: Build | None, *, traced: bool) -> list[Completed]:
        """Tests run only on stock builds, so the others leave them out where a challenge can."""
        commands, seconds = (first.commands, first.seconds) if first else (0, 0)
        with progress.reporting(workspace, "script", commands, seconds):
            if (
                workspace.variant is BuildVariant.STOCK
                or self._can_skip_tests is False
                or self._config.toolchain.tests_share_build
            ):
                return [workspace.build(traced=traced)]
            lean = workspace.build(harnesses_only=True)
            if self._can_skip_tests or (lean.ok and _harnesses_run(workspace)):
                self._can_skip_tests = True
                return [lean]
            if (whole := workspace.build()).ok:
                self._can_skip_tests = False
            return [lean, whole]


def _harnesses_run(workspace: Workspace) -> bool:
    harnesses = workspace.challenge.project.harnesses
    return all(
        each.has_binary and replay_many(workspace, key, [b"\n"])[0].clean
        for key, each in harnesses.items()
    )
