"""Incremental builds, which start from a full build and do without the challenge's script."""

import os
import threading
import time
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
from crs.build.incremental.changes import (
    Difference,
    Differences,
    FileChange,
    NeedsFullBuild,
    differences,
    with_contents,
)
from crs.build.incremental.recording import Recording, Step
from crs.build.incremental.recording_store import RecordingStore
from crs.build.workspace.checkout import PatchDoesNotApply
from crs.build.workspace.workspace import Workspace
from crs.build.workspace_pool import PooledWorkspace, WorkspacePool
from crs.domain import BuildSpec, BuildVariant
from crs.process import Completed

A = TypeVar("A")
B = TypeVar("B")
Base = TypeVar("Base", Recording, Build)
Recompile = Callable[[Workspace, Sequence[FileChange], Path], Completed]
"""A platform's own incremental build: it applies changes to the artifacts of a full build.

The folder is a cache for what it learns about that build.
"""

_FEW_UNITS = 8
_BASES_TRIED = 8


@dataclass(frozen=True)
class _Plan:
    recording: Recording
    changes: dict[str, Difference]
    steps: list[Step]
    first: list[Step]
    """The steps that the variant's flags affect, if the recording lacks that variant."""


class IncrementalBuilder:
    """Makes incremental builds. It raises `NeedsFullBuild` and `PatchDoesNotApply`."""

    def __init__(self, pool: WorkspacePool, cache: BuildCache, recordings: RecordingStore) -> None:
        self._challenge = pool.config.challenge
        self._pool = pool
        self._cache = cache
        self._recordings = recordings
        self._not_instrumented: dict[BuildVariant, str] = {}
        self._instrumenting: dict[BuildVariant, threading.Lock] = defaultdict(threading.Lock)

    def from_recording(self, spec: BuildSpec, key: str) -> Build:
        """From the recording that leaves the fewest commands to run."""
        started = time.monotonic()
        chosen = self._plan(spec)
        if spec.provisional and _compiles_most(chosen):
            raise NeedsFullBuild("most of the units would be compiled")
        os.utime(chosen.recording.folder)  # The most recently used are kept.
        if chosen.first:
            with self._instrumenting[spec.variant]:
                if (chosen := self._plan(spec)).first:
                    self._instrument(chosen, spec.variant)
        with self._lend(spec.variant, chosen.recording) as lent:
            assert lent.tree
            lent.workspace.check_out(spec, anew=True)
            with progress.reporting(lent.workspace, "incremental", len(chosen.steps)):
                done = lent.tree.rebuild(chosen.steps, chosen.changes)
            return self._keep(lent, chosen.recording, key, done, started)

    def recompile(
        self, spec: BuildSpec, key: str, bases: Sequence[Build], recompile: Recompile
    ) -> Build:
        """With a platform's own compiler, from the nearest full build that will serve."""
        started = time.monotonic()

        def compare(base: Build) -> tuple[Build, Differences]:
            return base, differences(self._challenge, base.commits, spec)

        def attempt(compared: tuple[Build, Differences]) -> Build:
            base, found = compared
            if not self._cache.get(base.key):
                raise NeedsFullBuild("the build to start from has left the cache")
            with self._lend(spec.variant, None) as lent:
                workspace = lent.workspace
                workspace.check_out(spec, anew=True)
                self._cache.restore(base, workspace)
                (folder := self._recordings.folder / base.key).mkdir(exist_ok=True)
                os.utime(folder)
                done = recompile(workspace, with_contents(workspace, base.commits, found), folder)
                return self._keep(lent, base, key, done, started)

        compared = _successes(compare, self._fitting(spec, bases)[:_BASES_TRIED])
        return next(_successes(attempt, sorted(compared, key=lambda each: len(each[1]))))

    def _fitting(self, spec: BuildSpec, bases: Sequence[Base]) -> list[Base]:
        """What is said of the head, with patches or without, rests on its own full build."""
        challenge = self._challenge
        if spec.provisional:
            return [base for base in bases if base.at_head and challenge.holds(base.commits)]
        if challenge.commits_of(spec) == challenge.heads:
            return [base for base in bases if base.commits == challenge.heads]
        return [base for base in bases if challenge.holds(base.commits)]

    def _plan(self, spec: BuildSpec) -> _Plan:
        def attempt(recording: Recording) -> _Plan:
            found = differences(self._challenge, recording.commits, spec)
            changes = {f"/src/{source}/{path}": how for (source, path), how in found.items()}
            ready = (recording.folder / spec.variant).exists()
            first = [] if ready else plan.instrumented(recording)
            return _Plan(recording, changes, plan.affected(recording, changes), first)

        plans = _successes(attempt, self._fitting(spec, self._recordings.all()))
        return min(plans, key=lambda each: len(each.first) + len(each.steps))

    def _instrument(self, chosen: _Plan, variant: BuildVariant) -> None:
        if reason := self._not_instrumented.get(variant):
            raise NeedsFullBuild(reason)
        with self._lend(variant, chosen.recording) as lent:
            assert lent.tree
            lent.workspace.check_out_commits(chosen.recording.commits)
            try:
                with progress.reporting(lent.workspace, "incremental", len(chosen.first)):
                    lent.tree.instrument(chosen.first)
            except NeedsFullBuild as declined:
                self._not_instrumented[variant] = str(declined)
                raise

    def _keep(
        self, lent: PooledWorkspace, base: Base, key: str, done: Completed, started: float
    ) -> Build:
        if not done.ok and not lent.workspace.spec.patches:
            # A script may have its own way with an older revision.
            raise NeedsFullBuild(f"it does not compile incrementally: {explain(done)}")
        problem = "" if done.ok else explain(done)
        build = Build(key=key, ok=done.ok, problem=problem, seconds=time.monotonic() - started)
        build = self._cache.put(build.replace(base=base.commits), lent.workspace)
        lent.loaded = build if build.ok else None
        return build

    @contextmanager
    def _lend(
        self, variant: BuildVariant, recording: Recording | None
    ) -> Iterator[PooledWorkspace]:
        def choose(idle: list[PooledWorkspace]) -> PooledWorkspace | None:
            fitting = [w for w in idle if not w.revisions and w.recording is recording]
            return fitting[-1] if fitting else None

        with self._pool.lend(variant, choose, recording) as lent:
            lent.unload()
            try:
                yield lent
                return
            except (NeedsFullBuild, PatchDoesNotApply) as error:
                declined = error  # The workspace is still sound, and costly to make again.
        raise declined


def _compiles_most(chosen: _Plan) -> bool:
    """Then the script is about as quick, and has to run in any case."""
    units = {unit for step in (*chosen.first, *chosen.steps) for unit in step.units}
    every = {unit for step in chosen.recording.steps for unit in step.units}
    return len(units) > max(_FEW_UNITS, len(every) / 2)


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
