"""The search for one bug's patch: generators propose, the verifier refuses, and evidence ranks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import structlog

from crs.build.manager import BuildManager
from crs.domain import FEATURE_REMOVED_CHANCE, CheckOutcome, Patch, Repair, Reproducer
from crs.patch.generators.revert.generator import RevertGenerator
from crs.patch.generators.templates import RootCauseGenerator, TemplateGenerator
from crs.patch.interfaces import GeneratorFailed, PatchGenerator, PatchTask, Refused
from crs.patch.regression_risk import FAIR, Evidence
from crs.patch.verify.verifier import Unverifiable, Verifier
from crs.platforms.engine import Engine
from crs.platforms.templating.bug import Examples

log = structlog.get_logger()

# Putting old code back restores the project's own checks, so it goes first. Deleting goes last.
GENERATORS: tuple[PatchGenerator, ...] = (
    RevertGenerator(deletes=False),
    RootCauseGenerator(),
    TemplateGenerator(),
    RevertGenerator(),
)
_ROUNDS = 5
# A patch that removes code is worth another round, if the generators have more to go by.
_POOR = 0.35
_REFUSALS_KEPT = 10
_PASSES_PER_GENERATOR = 3


@dataclass(frozen=True)
class SearchResult:
    """The repair, and the inputs that verifying turned up: this bug's, and other bugs'."""

    repair: Repair
    more_inputs: Sequence[Reproducer]
    other_bugs: Sequence[Reproducer]


def repair(
    builds: BuildManager,
    engine: Engine,
    task: PatchTask,
    generators: Sequence[PatchGenerator] | None = None,
    earlier: Repair | None = None,
) -> SearchResult:
    """`generators` default to those that the settings allow and that need no model.

    `earlier` is an earlier result, whose patch competes with the new ones.
    """
    verifier = Verifier(builds, engine, task)
    search = _Search(verifier, builds)
    if generators is None:
        generators = [each for each in GENERATORS if each.name in builds.settings.patch_makers]
    found = None
    try:
        if earlier:
            search.enter(earlier)
        for _ in range(_ROUNDS):
            # A new input of the bug lets the generators do better. So does a late refusal, since
            # they stop at a few patches that pass the quick checks.
            known = len(verifier.reproducers), search.refused_late
            found = search.round(replace(task, reproducers=tuple(verifier.reproducers)), generators)
            is_good = found and found.chance > _POOR
            if is_good or (len(verifier.reproducers), search.refused_late) == known:
                break
    except Unverifiable as reason:
        search.refusals = [str(reason)]
    if not found and not search.refusals:
        search.refusals = ["no generator has a patch to offer for this crash"]
    refusals = tuple(dict.fromkeys(search.refusals))[-_REFUSALS_KEPT:]
    return SearchResult(
        (found or Repair()).replace(refusals=refusals),
        verifier.reproducers[len(task.reproducers) :],
        verifier.other_bugs,
    )


@dataclass
class _Entry:
    """A patch that has passed the quick checks. It has `checks` once it has passed all."""

    patch: Patch
    generator: str
    evidence: Evidence
    checks: tuple[CheckOutcome, ...] = ()


class _Search:
    """One search's state, and the generators' `PatchTester`. A patch is known by its diff."""

    def __init__(self, verifier: Verifier, builds: BuildManager) -> None:
        self.builds = builds
        self.examples: Examples = verifier.differential
        self.refusals: list[str] = []
        self.refused_late = 0
        self._verifier = verifier
        self._budget = builds.settings.patch_builds
        self._share = 0
        self._generator = ""
        self._paid: set[str] = set()
        self._preferred = ""
        self._refused: dict[str, Refused] = {}
        self._entries: dict[str, _Entry] = {}

    def enter(self, earlier: Repair) -> None:
        self.refusals += earlier.refusals
        if patch := earlier.patch:
            evidence = self._verifier.differential.assess(patch)
            self._entries[patch.diff] = _Entry(patch, earlier.generator, evidence, earlier.checks)

    def round(self, task: PatchTask, generators: Sequence[PatchGenerator]) -> Repair | None:
        for number, generator in enumerate(generators):
            self._generator = generator.name
            self._share = math.ceil(self._budget / (len(generators) - number))
            passed = 0
            for patch in self._candidates(generator, task):
                entry = self._admit(patch) if self._pay(patch) else None
                if entry and not entry.evidence.doubt and self._confirm(entry):
                    return self._best()
                passed += patch.diff in self._entries
                if passed == _PASSES_PER_GENERATOR or (self._share <= 0 and not entry):
                    break
            # What later generators offer is cruder, and not worth builds beside a fair patch.
            fair = any(
                e.evidence.chance >= FAIR and not e.patch.doubt for e in self._entries.values()
            )
            if fair and (best := self._best()) and best.chance >= FAIR:
                return best
        return self._best()

    def _candidates(self, generator: PatchGenerator, task: PatchTask) -> Iterator[Patch]:
        try:
            yield from generator.candidates(task, self)
        except GeneratorFailed as failure:
            log.warning("a patch generator failed", generator=generator.name, exc_info=failure)
            self.refusals.append(f"the {generator.name} generator failed: {failure}")

    def __call__(self, patch: Patch) -> bool:
        return self._pay(patch) and self._passes(patch, self._verifier.quick_check)

    def _pay(self, patch: Patch) -> bool:
        """Past its share of builds every answer is no, so a generator settles for what it has."""
        if patch.diff not in self._paid:
            if not self._passes(patch, self._verifier.check_without_building):
                return False
            if self._share <= 0:
                self.refusals.append("the search used all of its builds (CRS_PATCH_BUILDS)")
                return False
            self._paid.add(patch.diff)
            self._share, self._budget = self._share - 1, self._budget - 1
        return True

    def judge(self, patch: Patch) -> Evidence | Refused:
        entry = self._admit(patch)
        return entry.evidence if entry and self._confirm(entry) else self._refused[patch.diff]

    def prefer(self, patch: Patch) -> None:
        self._preferred = patch.diff

    def _rank(self, entry: _Entry) -> tuple[float, ...]:
        is_fit = entry.evidence.chance > FEATURE_REMOVED_CHANCE
        return not (is_fit and entry.patch.diff == self._preferred), *entry.evidence.rank

    def _admit(self, patch: Patch) -> _Entry | None:
        if patch.diff not in self._entries and self._passes(patch, self._verifier.quick_check):
            evidence = self._verifier.differential.assess(patch)
            log.debug("assessed a patch", detail=evidence.doubt or "no doubt", diff=patch.diff)
            self._entries[patch.diff] = _Entry(patch, self._generator, evidence)
        return self._entries.get(patch.diff)

    def _confirm(self, entry: _Entry) -> bool:
        def verify(patch: Patch) -> None:
            # One that has passed before is checked again: the bug may have more inputs by now.
            check = self._verifier.server_check if entry.checks else self._verifier.verify
            entry.checks = _latest(*entry.checks, *check(patch))

        return self._passes(entry.patch, verify)

    def _best(self) -> Repair | None:
        ranked = sorted(self._entries.values(), key=self._rank)
        if (best := next(filter(self._confirm, ranked), None)) is None:
            return None
        evidence = best.evidence
        return Repair(
            patch=best.patch,
            generator=best.generator,
            checks=_latest(*best.checks, _behaviour(evidence)),
            doubt=evidence.doubt,
            chance=evidence.chance,
        )

    def _passes(self, patch: Patch, check: Callable[[Patch], object]) -> bool:
        if patch.diff in self._refused:
            return False
        try:
            check(patch)
        except Refused as refusal:
            log.debug("refused a patch", detail=str(refusal), diff=patch.diff)
            self.refusals.append(str(refusal))
            self._refused[patch.diff] = refusal
            self.refused_late += bool(self._entries.pop(patch.diff, None))
            if refusal.reproducer and refusal.reproducer not in self._verifier.reproducers:
                self._verifier.reproducers.append(refusal.reproducer)
            return False
        return True


def _behaviour(evidence: Evidence) -> CheckOutcome:
    other = evidence.output_changed or evidence.differences.results or evidence.differences.memory
    if evidence.lost or evidence.harms or evidence.drift or other:
        return CheckOutcome.failed("behaviour", "some valid inputs run differently with it")
    if not evidence.exercised:
        return CheckOutcome.not_run("behaviour", "no valid input is known to run what it changes")
    statement = f"runs the same lines with the same output on {evidence.inputs} valid inputs"
    return CheckOutcome(name="behaviour", statement=statement)


def _latest(*checks: CheckOutcome) -> tuple[CheckOutcome, ...]:
    return tuple({check.name: check for check in checks}.values())
