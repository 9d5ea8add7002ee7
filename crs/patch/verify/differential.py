"""Differential testing of a patch, on the corpus and on mutations of the PoV."""

import random
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import TypeVar

from crs.build.manager import BuildFailed, BuildManager
from crs.build.replay.run import reproducer_of
from crs.code.diff import read_diff
from crs.domain import HEAD, BuildSpec, BuildVariant, Patch
from crs.findings.bisect_oracle import introduced_by
from crs.patch.interfaces import PatchTask
from crs.patch.regression_risk import FAIR, Baseline, Evidence, assess
from crs.patch.verify.pov_mutations import mutations
from crs.platforms.engine import Engine, Observation, files_at_head
from crs.platforms.registry import platform_of

_FROM_CORPUS = 300
_LEARNED = 100
_ROUTES = 3
_ONLY_A_MARK = re.compile(r"[{}]*|break;|(case .*|default):")

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class _Inputs:
    """One harness's mutations of the PoV that crash, and what the valid inputs do."""

    crashing: list[bytes]
    baseline: Baseline | None = None


@dataclass(frozen=True)
class _Learned:
    crashing: Sequence[bytes] = ()
    valid: Sequence[bytes] = ()
    invalid: Set[bytes] = frozenset()


def _sample(items: Sequence[_Item], most: int) -> list[_Item]:
    return random.Random(0).sample(items, min(len(items), most))


class DifferentialTester:
    """Runs valid inputs with and without a patch, and compares output and line counts."""

    def __init__(self, builds: BuildManager, engine: Engine, task: PatchTask) -> None:
        self._builds = builds
        self._engine = engine
        self._task = task
        self._learned: dict[str, _Learned] = {}
        self._sorted: dict[str, _Inputs] = {}
        platform = platform_of(task.challenge.project)
        self._compare_results = platform.result_comparer(task, builds, self)

    def inputs(self, harness: str) -> list[bytes]:
        return [*self._mutations(harness), *self._from_corpus(harness)]

    def learn(
        self, harness: str, crashing: Sequence[bytes], valid: Sequence[bytes], invalid: Set[bytes]
    ) -> None:
        known = set(self.inputs(harness))
        bad, good = ([data for data in each if data not in known] for each in (crashing, valid))
        learned = _Learned(_sample(bad, _LEARNED), _sample(good, _LEARNED), frozenset(invalid))
        if learned != self._learned.get(harness):
            self._learned[harness] = learned
            self._sorted.pop(harness, None)

    def may_be_this_bug(self, harness: str, data: bytes) -> bool:
        blame = self._task.blame
        (replay,) = self._builds.replay_cached(HEAD, harness, [data])
        other = reproducer_of(harness, data, replay) if replay.fired else None
        if not (blame.source and blame.commit and other):
            return True
        both = [self._task.reproducers[0], other]
        return all(introduced_by(self._builds, blame.source, blame.commit, both))

    def crashing_mutations(self) -> dict[str, list[bytes]]:
        """By harness. With no coverage build they cannot be sorted, so all are given."""
        return {harness: each.crashing for harness, each in self._inputs.items() if each.crashing}

    def assess(self, patch: Patch) -> Evidence:
        runs = [
            (each.baseline, after)
            for harness, each in self._inputs.items()
            if each.baseline
            if (after := self._observe((patch,), harness, list(each.baseline.inputs)))
        ]
        commits = (c for c in self._task.triage.commits if c.sha == self._task.blame.commit)
        own = {(c.source, path): lines for c in commits for path, lines in c.surviving.items()}
        evidence = assess(patch, runs, own)
        # A line that is rewritten may compute another value, and still run as often as it did.
        if evidence.chance >= FAIR and any(
            h.removed for d in read_diff(patch.diff) for h in d.hunks
        ):
            return replace(evidence, differences=self._compare_results(patch))
        return evidence

    @property
    def _inputs(self) -> dict[str, _Inputs]:
        for harness in (reproducer.harness for reproducer in self._task.reproducers):
            if harness not in self._sorted:
                self._sorted[harness] = self._sort(harness)
        return self._sorted

    def _mutations(self, harness: str) -> list[bytes]:
        own = [reproducer for reproducer in self._task.reproducers if reproducer.harness == harness]
        near = mutations(own[0].data, platform_of(self._task.challenge.project).neighbours(own[0]))
        return near + [data for other in own[1:_ROUTES] for data in mutations(other.data)[:40]]

    def _from_corpus(self, harness: str) -> list[bytes]:
        corpus = self._task.corpora.get(harness)
        chosen = _sample(sorted(corpus.names()), _FROM_CORPUS) if corpus else []
        return [data for _, data in (corpus.read(chosen) if corpus else ())]

    def _sort(self, harness: str) -> _Inputs:
        learned = self._learned.get(harness, _Learned())
        near = [data for data in self._mutations(harness) if data not in learned.invalid]
        others = [*self._from_corpus(harness), *learned.valid]
        inputs = [*near, *(data for data in others if data not in learned.invalid)]
        seen = self._observe((), harness, inputs)
        if seen is None:
            return _Inputs(near)
        crashing = [data for number, data in enumerate(near) if number in seen.crashed]
        crashing += learned.crashing
        valid = [data for n, data in enumerate(inputs) if n not in seen.crashed | seen.hung]
        again = self._observe((), harness, valid) if valid else None
        baseline = Baseline(valid, self._statements(seen), again) if again else None
        return _Inputs(crashing, baseline)

    def _statements(self, seen: Observation) -> Observation:
        """The counts, without the lines whose count a harmless patch would change.

        A macro's lines count each use of it, and that of a brace, a label or a `break` depends on
        the returns before it. A line that only rejects an input is no feature, and a new check
        takes its place.
        """
        lines = {}
        for place, file in files_at_head(self._task.challenge, seen.lines).items():
            text = ["", *(line.strip() for line in file.lines)]
            nodes = file.captures(file.language.rejections) if file.language else []
            refusing = {r + 1 for n in nodes for r in range(n.start_point[0], n.end_point[0] + 1)}
            lines[place] = {
                n: count
                for n, count in seen.lines[place].items()
                if n < len(text) and not _ONLY_A_MARK.fullmatch(text[n]) and n not in refusing
                if not (text[n][:1] == "#" or text[n - 1][-1:] == "\\")
            }
        return replace(seen, lines=lines)

    def _observe(
        self, patches: tuple[Patch, ...], harness: str, inputs: list[bytes]
    ) -> Observation | None:
        spec = BuildSpec(patches=patches, variant=BuildVariant.COVERAGE)
        try:
            with self._builds.built(spec) as workspace:
                return self._engine.observe(workspace, harness, inputs)
        except BuildFailed:
            return None
