"""Builds that do without the challenge's script, by starting from one that it made."""

import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from crs.build import progress
from crs.build.cache import Build, BuildCache
from crs.build.diagnosis.failed_build import explain
from crs.build.incremental import plan
from crs.build.incremental.build_tree import BuildTree
from crs.build.incremental.changes import FileChange, NeedsFullBuild
from crs.build.incremental.differences import differences, with_contents
from crs.build.incremental.recording import Recording, Step
from crs.build.incremental.recording_store import Recordings
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import BuildConfig, Workspace
from crs.build.workspace_pool import Pool, Slot
from crs.model import BuildSpec, BuildVariant
from crs.process import Completed

A = TypeVar("A")
B = TypeVar("B")
Recompile = Callable[[Workspace, Sequence[FileChange], Path], Completed]
"""A platform's own incremental build: it applies changes to the products of a scripted build.

The folder is for what it learns about that build.
"""


@dataclass(frozen=True)
class _Plan:
    recording: Recording
    changes: dict[str, plan.Difference]
    steps: list[Step]
    first: list[Step]
    """Those that the flavour affects, if the recording does not have that flavour yet."""


class IncrementalBuilder:
    """Its methods raise `NeedsFullBuild` where the script is needed, and `PatchDoesNotApply`."""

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
        self._not_instrumented: dict[BuildVariant, str] = {}
        self._instrumenting: dict[BuildVariant, threading.Lock] = defaultdict(threading.Lock)

    def new_slot(self, variant: BuildVariant, recording: Recording | None) -> Slot:
        workspace = Workspace(self._config, self._folder / uuid.uuid4().hex[:8], variant)
        return Slot(workspace, BuildTree(workspace, recording) if recording else None)

    def replay(self, spec: BuildSpec, key: str) -> Build:
        """From the recording that leaves the fewest commands to run."""
        started = time.monotonic()
        chosen = self._plan(spec)
        if chosen.first:
            with self._instrumenting[spec.variant]:
                if (chosen := self._plan(spec)).first:
                    self._instrument(chosen, spec.variant)
        with self._slot(spec.variant, chosen.recording) as slot:
            assert slot.tree
            slot.workspace.check_out(spec, anew=True)
            with progress.reporting(slot.workspace, "by replay", len(chosen.steps)):
                done = slot.tree.replay(chosen.steps, chosen.changes)
            return self._keep(slot, spec, key, done, started)

    def recompile(
        self,
        spec: BuildSpec,
        key: str,
        bases: Sequence[tuple[BuildSpec, Build]],
        recompile: Recompile,
    ) -> Build:
        """From the nearest of the script's builds that will serve."""
        started, challenge = time.monotonic(), self._config.challenge

        def distance(base: tuple[BuildSpec, Build]) -> int:
            return len(differences(challenge, challenge.commits_of(base[0]), spec))

        def attempt(base: tuple[BuildSpec, Build]) -> Build:
            commits = challenge.commits_of(base[0])
            with self._slot(spec.variant, None) as slot:
                workspace = slot.workspace
                workspace.check_out(spec, anew=True)
                self._cache.restore(base[1], workspace)
                changes = with_contents(workspace, commits, differences(challenge, commits, spec))
                notes = self._recordings.folder / base[1].key
                notes.mkdir(exist_ok=True)
                return self._keep(slot, spec, key, recompile(workspace, changes, notes), started)

        return next(_successes(attempt, sorted(bases, key=distance)))

    def _plan(self, spec: BuildSpec) -> _Plan:
        challenge = self._config.challenge

        def attempt(recording: Recording) -> _Plan:
            found = differences(challenge, recording.commits, spec)
            changes = {f"/src/{source}/{path}": how for (source, path), how in found.items()}
            ready = (recording.folder / spec.variant).exists()
            first = [] if ready else plan.instrumented(recording)
            return _Plan(recording, changes, plan.affected(recording, changes), first)

        plans = _successes(attempt, self.recordings())
        return min(plans, key=lambda each: len(each.first) + len(each.steps))

    def recordings(self) -> list[Recording]:
        """Those of commits that the sources still have."""
        sources = self._config.challenge.sources
        return [
            recording
            for recording in self._recordings.all()
            if all(sha in sources[name].parents for name, sha in recording.commits.items())
        ]

    def _instrument(self, chosen: _Plan, variant: BuildVariant) -> None:
        if reason := self._not_instrumented.get(variant):
            raise NeedsFullBuild(reason)
        with self._slot(variant, chosen.recording) as slot:
            assert slot.tree
            slot.workspace.check_out_commits(chosen.recording.commits)
            try:
                with progress.reporting(slot.workspace, "by replay", len(chosen.first)):
                    slot.tree.instrument(chosen.first)
            except NeedsFullBuild as declined:
                self._not_instrumented[variant] = str(declined)
                raise

    def _keep(
        self, slot: Slot, spec: BuildSpec, key: str, done: Completed, started: float
    ) -> Build:
        if not done.ok and not spec.patches:
            # A script may have its own way with an older revision.
            raise NeedsFullBuild(f"it does not compile by replay: {explain(done)}")
        problem = "" if done.ok else explain(done)
        build = Build(key=key, ok=done.ok, problem=problem, seconds=time.monotonic() - started)
        build = self._cache.put(build, slot.workspace)
        slot.loaded = build if build.ok else None
        return build

    @contextmanager
    def _slot(self, variant: BuildVariant, recording: Recording | None) -> Iterator[Slot]:
        def choose(idle: list[Slot]) -> Slot | None:
            fitting = (
                s for s in reversed(idle) if s.workspace.variant is variant and not s.revisions
            )
            return next((s for s in fitting if s.recording is recording), None)

        with self._pool.lend(choose, lambda: self.new_slot(variant, recording)) as slot:
            slot.unload()
            try:
                yield slot
                return
            except (NeedsFullBuild, PatchDoesNotApply) as error:
                declined = error  # The workspace is still sound, and dear to make again.
        raise declined


def _successes(attempt: Callable[[A], B], candidates: Sequence[A]) -> Iterator[B]:
    """If there is none, raises the first candidate's `NeedsFullBuild`."""
    reasons = []
    for candidate in candidates:
        try:
            yield attempt(candidate)
        except NeedsFullBuild as reason:
            reasons.append(reason)
    if len(reasons) == len(candidates):
        raise next(iter(reasons), NeedsFullBuild("no build is recorded"))
