"""Differential testing of a patch, on the corpus and on mutations of the PoV."""

import random
from dataclasses import dataclass, replace
from functools import cached_property

from crs.build.manager import BuildFailed, BuildManager
from crs.domain import BuildSpec, BuildVariant, Patch
from crs.patch.interfaces import PatchTask
from crs.patch.regression_risk import Baseline, Evidence, assess
from crs.patch.verify.pov_mutations import mutations
from crs.platforms.engine import Engine, Observation, files_at_head
from crs.platforms.registry import platform_of

_FROM_CORPUS = 300
_ROUTES = 3


@dataclass(frozen=True)
class _Inputs:
    """One harness's mutations of the PoV that crash, and what the valid inputs do."""

    crashing: list[bytes]
    baseline: Baseline | None = None


class DifferentialTester:
    """Runs valid inputs with and without a patch, and compares output and line counts."""

    def __init__(self, builds: BuildManager, engine: Engine, task: PatchTask) -> None:
        self._builds = builds
        self._engine = engine
        self._task = task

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
        return assess(patch, runs, own)

    @cached_property
    def _inputs(self) -> dict[str, _Inputs]:
        harnesses = dict.fromkeys(reproducer.harness for reproducer in self._task.reproducers)
        return {harness: self._sort(harness) for harness in harnesses}

    def _sort(self, harness: str) -> _Inputs:
        own = [reproducer for reproducer in self._task.reproducers if reproducer.harness == harness]
        near = mutations(own[0].data, platform_of(self._task.challenge.project).neighbours(own[0]))
        near += [data for other in own[1:_ROUTES] for data in mutations(other.data)[:40]]
        corpus = self._task.corpora.get(harness)
        names = sorted(corpus.names()) if corpus else []
        chosen = random.Random(0).sample(names, min(len(names), _FROM_CORPUS))
        inputs = [*near, *(data for _, data in (corpus.read(chosen) if corpus else ()))]
        seen = self._observe((), harness, inputs)
        if seen is None:
            return _Inputs(near)
        crashing = [data for number, data in enumerate(near) if number in seen.crashed]
        valid = [data for n, data in enumerate(inputs) if n not in seen.crashed | seen.hung]
        again = self._observe((), harness, valid) if valid else None
        baseline = Baseline(valid, self._statements(seen), again) if again else None
        return _Inputs(crashing, baseline)

    def _statements(self, seen: Observation) -> Observation:
        """The counts, without the lines whose count a harmless patch would change.

        A macro's lines count each use of it, and a brace's count depends on the returns before it.
        A line that only rejects an input is no feature, and a new check takes its place.
        """
        lines = {}
        for place, file in files_at_head(self._task.challenge, seen.lines).items():
            text = ["", *(line.strip() for line in file.lines)]
            nodes = file.captures(file.language.rejections) if file.language else []
            refusing = {r + 1 for n in nodes for r in range(n.start_point[0], n.end_point[0] + 1)}
            lines[place] = {
                n: count
                for n, count in seen.lines[place].items()
                if n < len(text) and text[n].strip("{}") and n not in refusing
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
