"""The simulated work: what each stage does, and how long that is assumed to take.

A stage is a generator of steps, in the order of its counterpart in `crs/scheduler/steps/`.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from crs.config import WorkerSettings
from crs.domain import (
    Blame,
    CheckResult,
    Combination,
    Crash,
    Finding,
    Patch,
    Pov,
    Repair,
    Role,
    Submission,
    SubmissionState,
    patches_to_combine,
)
from crs.findings import states
from crs.findings.states import Event
from crs.scheduler.stages import Stage

SETTINGS = WorkerSettings.model_construct(database_url="")
"""The product's defaults."""
_STOCK_ROUND_SECONDS = 6
_UNPATCHED_ROUNDS = 5


@dataclass(frozen=True)
class Assumptions:
    """Times are in seconds. The bugs' depths are in seconds of fuzzing, on any core."""

    run: int = 4 * 3600
    build: int = 300
    incremental_build: int = 15
    tests: int = 300
    ranking: int = 95
    replay: int = 5
    round_start: int = 5
    bisection_steps: int = 8
    patch_candidates: int = 10
    server_builds: int = 3
    harnesses: int = 3
    bugs: int = 12
    shallowest_bug: int = 600
    deepest_bug: int = 500 * 3600
    seed: int = 0

    def depths(self) -> list[float]:
        """Each is the same multiple of the one before."""
        ratio = (self.deepest_bug / self.shallowest_bug) ** (1 / max(1, self.bugs - 1))
        return [self.shallowest_bug * ratio**number for number in range(self.bugs)]


class Activity(StrEnum):
    FUZZING = "Fuzzing"
    ROUND_START = "Starting a round"
    FUZZING_BUILD = "Held up by the fuzzing build"
    PATCHED_FUZZING_BUILD = "Held up by a patched fuzzing build"
    FULL_BUILD = "Full builds"
    COVERAGE_BUILD = "The coverage build"
    INCREMENTAL_BUILD = "Incremental builds"
    TESTS = "Tests"
    OTHER = "Ranking, replays and checks"


Steps = Iterator[tuple[Activity, float]]


@dataclass(eq=False)
class Worker:
    """One process. `building` has the time at which each of its builds ends."""

    name: str
    role: Role
    node: str
    jobs: int
    building: dict[str, float] = field(default_factory=dict)


class Work:
    """The run's records, and the stages that change them. The caller moves `now`."""

    def __init__(self, assumed: Assumptions) -> None:
        self.assumed, self.now = assumed, 0.0
        self.random = random.Random(assumed.seed)
        self.fuzzed: Counter[str] = Counter()
        self.new_inputs = 0
        self.findings: dict[str, Finding] = {}
        self.submissions: dict[str, Submission] = {}
        self.combination = Combination()
        self._depths = assumed.depths()
        self._built: dict[str, float] = {}
        self._rounds, self._staggered, self._tested = 0, False, math.inf
        self.stages: dict[Stage, Callable[..., Steps]] = {
            Stage.BUILD: self._build_head,
            Stage.TRIAGE: lambda _: iter([(Activity.OTHER, assumed.ranking)]),
            Stage.CHECK_HARNESSES: lambda _: iter([(Activity.OTHER, assumed.replay)]),
            Stage.TESTS: self._test_head,
            Stage.FUZZ: self._fuzz,
            Stage.INTAKE: self._take_in,
            Stage.BLAME: self._blame,
            Stage.PATCH: self._patch,
            Stage.COMBINE: self._combine,
            Stage.SUBMIT: self._submit,
        }

    def is_built(self, key: str) -> bool:
        return self._built.get(key, math.inf) <= self.now

    def find_crashes(self) -> None:
        while self._depths and self._depths[0] <= self.fuzzed.total():
            self._depths.pop(0)
            self.new_inputs += 1

    def _build(self, worker: Worker, key: str, activity: Activity, seconds: float) -> Steps:
        """Workers share a finished build, but only a worker's own jobs share one under way."""
        if not self.is_built(key):
            end = worker.building.setdefault(key, self.now + seconds)
            self._built.setdefault(key, end)
            yield activity, end - self.now

    def _build_head(self, worker: Worker) -> Steps:
        yield from self._build(worker, "head", Activity.FULL_BUILD, self.assumed.build)

    def _test_head(self, worker: Worker) -> Steps:
        if "head" not in worker.building:  # The cache has only the harnesses.
            yield Activity.FULL_BUILD, self.assumed.build
        self._tested = self.now + self.assumed.tests
        yield Activity.TESTS, self.assumed.tests

    def _fuzz(self, worker: Worker, _harness: str) -> Steps:
        assumed = self.assumed
        self._rounds += 1
        if not (self.fuzzed or self.is_built("fuzz")):
            yield Activity.ROUND_START, assumed.round_start
            yield Activity.FUZZING, _STOCK_ROUND_SECONDS
            return
        patches = sum(bool(finding.patch) for finding in self.findings.values())
        patches *= bool(self._rounds % _UNPATCHED_ROUNDS)
        yield from self._build(worker, "fuzz", Activity.FUZZING_BUILD, assumed.build)
        if patches:
            held_up, seconds = Activity.PATCHED_FUZZING_BUILD, assumed.incremental_build
            yield from self._build(worker, f"fuzz with {patches}", held_up, seconds)
        share = 1 if self._staggered else self.random.uniform(0.1, 1)
        yield Activity.ROUND_START, assumed.round_start
        yield Activity.FUZZING, SETTINGS.fuzz_slice * share
        self._staggered = True

    def _take_in(self, _: Worker) -> Steps:
        batch, found_at = self.new_inputs, self.now
        yield Activity.OTHER, self.assumed.replay * batch
        self.new_inputs -= batch
        for key in map(str, range(len(self.findings), len(self.findings) + batch)):
            pov, crash = Pov(harness="0", blob=key), Crash(tool="AddressSanitizer", kind="SEGV")
            finding = Finding(id=key, pov=pov, crash=crash, sanitizer="id_1", found_at=found_at)
            self.findings[key] = finding

    def _blame(self, _: Worker, key: str) -> Steps:
        assumed = self.assumed
        yield Activity.OTHER, SETTINGS.minimise_time
        yield Activity.INCREMENTAL_BUILD, assumed.bisection_steps * assumed.incremental_build
        yield Activity.OTHER, assumed.bisection_steps * assumed.replay
        yield Activity.FULL_BUILD, 2 * assumed.build  # The commit's, and then its parent's.
        blamed = states.after(states.after(self.findings[key], Event.MINIMISED), Event.BLAMED)
        blame = Blame(source="source", commit=key, reason=None)
        self.findings[key] = blamed.replace(blame=blame, proof=CheckResult.PASSED)

    def _patch(self, worker: Worker, key: str) -> Steps:
        assumed = self.assumed
        yield from self._build(worker, "coverage", Activity.COVERAGE_BUILD, assumed.build)
        yield Activity.INCREMENTAL_BUILD, assumed.patch_candidates * assumed.incremental_build
        yield Activity.OTHER, assumed.patch_candidates * assumed.replay + SETTINGS.verify_fuzz_time
        yield from self._verify()
        repair = Repair(patch=Patch(source="source", diff=key))
        searched = states.after(self.findings[key], Event.PATCH_SEARCHED)
        self.findings[key] = searched.replace(repair=repair)

    def _verify(self) -> Steps:
        yield Activity.FULL_BUILD, self.assumed.build
        while self.now < self._tested:
            yield Activity.TESTS, 1
        yield Activity.TESTS, self.assumed.tests

    def _combine(self, _: Worker) -> Steps:
        patches = patches_to_combine(self.findings.values())
        yield from self._verify()
        self.combination = Combination(patches=patches)

    def _submit(self, _: Worker, key: str) -> Steps:
        """The server builds three revisions for a discovery, and one for a patch."""
        entry = self.submissions[key]
        builds = self.assumed.server_builds if entry.kind == "vd" else 1
        if entry.state is SubmissionState.READY:
            entry = entry.replace(state=SubmissionState.PENDING, changed_at=self.now)
        elif self.now >= entry.changed_at + builds * self.assumed.build:
            entry = entry.replace(state=SubmissionState.ACCEPTED, changed_at=self.now)
        self.submissions[key] = entry
        yield from ()
