"""Builds that the challenge's own script makes."""

import re
import threading
import uuid
from pathlib import Path

from crs.build import progress
from crs.build.cache import Build, BuildCache
from crs.build.diagnosis.failed_build import explain
from crs.build.harness_contents.find import find_contents
from crs.build.incremental.recording_store import Recordings
from crs.build.replay.run import replay_many
from crs.build.workspace.workspace import BuildConfig, Workspace
from crs.build.workspace_pool import Pool, Slot
from crs.model import HEAD, BuildSpec, BuildVariant
from crs.process import Completed
from crs.store import trees

_KILLED = 128
_COMPILER_ERROR = re.compile(r"(?m)^\S+:\d+:.{0,20}\berror: |^\[ERROR\] \S+\.java:\[\d+")


class ScriptBuilder:
    def __init__(
        self,
        config: BuildConfig,
        pool: Pool,
        cache: BuildCache,
        recordings: Recordings,
        folder: Path,
    ) -> None:
        self._config = config
        self._pool = pool
        self._cache = cache
        self._recordings = recordings
        self._folder = folder
        self._lean: bool | None = None
        self._heads: dict[BuildVariant, Path] = {}
        # More builds than cores would only all end later.
        self._turns = threading.Semaphore(config.jobs)

    def new_slot(self, variant: BuildVariant) -> Slot:
        return Slot(
            self._new_workspace(
                variant, self._heads.get(variant, self._heads.get(BuildVariant.STOCK))
            )
        )

    def build(
        self, spec: BuildSpec, key: str, first: Build | None, *, traced: bool, untested: bool
    ) -> list[Build]:
        """Each run of the script, of which the last counts. Raises `PatchDoesNotApply`.

        `first` is the build of the head. If `traced`, the build is recorded, and if `untested`, its
        workspace is kept for the tests.
        """

        def choose(idle: list[Slot]) -> Slot | None:
            if traced:
                return None  # What an earlier build left would hide commands from the trace.
            fitting = [s for s in idle if s.workspace.variant is spec.variant and not s.tree]
            used = [s for s in fitting if s.revisions or self._config.toolchain.tracks_dependencies]
            spare = [s for s in used if not s.untested]
            crowded = len(used) > self._config.jobs + 1
            waiting = (s for s in used if s.workspace.spec.patches)
            return spare[-1] if spare else next(waiting, None) if crowded else None

        with self._turns, self._pool.lend(choose, lambda: self.new_slot(spec.variant)) as slot:
            slot.unload()
            slot.workspace.check_out(spec)
            runs = self._run(slot.workspace, first, traced=traced)
            failed = not runs[-1].ok and runs[-1].ending == "exited"
            stale = (
                slot.revisions - {spec.commit} and not self._config.toolchain.tracks_dependencies
            )
            if failed and (stale or not _COMPILER_ERROR.search(runs[-1].text)):
                # Failures are cached, and the cause may be chance, the tracer, or what another
                # revision left behind.
                slot.workspace.discard()
                slot.workspace, slot.revisions = self._new_workspace(spec.variant), set()
                slot.workspace.check_out(spec)
                runs += self._run(slot.workspace, first, traced=(traced := False))
            slot.revisions.add(spec.commit)
            builds = [Build(key=key, ok=done.ok, seconds=done.seconds) for done in runs]
            builds[-1] = build = self._keep(slot.workspace, builds[-1], runs[-1], traced=traced)
            if build.ok:
                slot.loaded, slot.compiled, slot.untested = build, True, untested
                self._keep_head(slot.workspace)
            return builds

    def note_contents(self, workspace: Workspace, key: str) -> None:
        """Of the head, which the script has built there."""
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
                trees.remove(workspace.root / "out" / "output")  # The logs of `run.sh`.
                # First, or others would find the build in the cache and not its recording.
                self._recordings.add(workspace, build.key)
            trees.remove(workspace.exchange / "trace")
            if done.ok and workspace.spec.replace(scripted=False) == HEAD:
                self.note_contents(workspace, build.key)
            return self._cache.put(build, workspace)
        if done.ending == "timed out" and workspace.variant is not BuildVariant.STOCK:
            # Each stretch of fuzzing would wait as long again, and the stock build will do.
            self._cache.put(build, workspace)
        workspace.discard()  # It may hold half-written objects.
        return build

    def _run(self, workspace: Workspace, first: Build | None, *, traced: bool) -> list[Completed]:
        """Tests run only on stock builds, so the others leave them out where a challenge can."""
        commands, seconds = (first.commands, first.seconds) if first else (0, 0)
        with progress.reporting(workspace, "by the challenge's script", commands, seconds):
            if (
                workspace.variant is BuildVariant.STOCK
                or self._lean is False
                or self._config.toolchain.tests_share_build
            ):
                return [workspace.build(traced=traced)]
            lean = workspace.build(harnesses_only=True)
            if self._lean or (lean.ok and _harnesses_run(workspace)):
                self._lean = True
                return [lean]
            if (whole := workspace.build()).ok:
                self._lean = False
            return [lean, whole]

    def _keep_head(self, workspace: Workspace) -> None:
        """Even with every object in the compiler cache, a kernel's first build takes minutes."""
        plain = workspace.spec.replace(scripted=False) == BuildSpec(variant=workspace.variant)
        if (
            self._config.toolchain.tracks_dependencies
            and plain
            and workspace.variant not in self._heads
        ):
            folder = self._folder / f"head-{uuid.uuid4().hex[:8]}"
            trees.copy(workspace.root / "src", folder)
            self._heads[workspace.variant] = folder

    def _new_workspace(self, variant: BuildVariant, built: Path | None = None) -> Workspace:
        return Workspace(self._config, self._folder / uuid.uuid4().hex[:8], variant, built)


def _harnesses_run(workspace: Workspace) -> bool:
    harnesses = workspace.challenge.project.harnesses
    return all(
        each.has_binary and replay_many(workspace, key, [b"\n"])[0].clean
        for key, each in harnesses.items()
    )
