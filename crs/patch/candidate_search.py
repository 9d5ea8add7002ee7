"""The search for one bug's patch: makers propose, the verifier refuses, and evidence ranks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import structlog

from crs.build.manager import BuildManager
from crs.model import CheckOutcome, Patch, Repair, Reproducer
from crs.patch.generators.revert.generator import RevertGenerator
from crs.patch.generators.templates import TemplateGenerator
from crs.patch.interfaces import PatchGenerator, PatchTask, Refused
from crs.patch.regression_evidence import FAIR, Evidence
from crs.patch.verify.verifier import Unverifiable, Verifier
from crs.platforms.engine import Engine

log = structlog.get_logger()

# Putting old code back restores the author's own checks, so it goes first. Deleting goes last.
MAKERS: tuple[PatchGenerator, ...] = (
    RevertGenerator(deletes=False),
    TemplateGenerator(),
    RevertGenerator(),
)
_ROUNDS = 5
_REFUSALS_KEPT = 10
_PASSES_PER_MAKER = 3


@dataclass(frozen=True)
class SearchResult:
    """Beside the repair, the inputs that verifying turned up: this bug's, and other bugs'."""

    repair: Repair
    more_inputs: Sequence[Reproducer]
    other_bugs: Sequence[Reproducer]


def repair(
    builds: BuildManager,
    engine: Engine,
    task: PatchTask,
    makers: Sequence[PatchGenerator] | None = None,
    standing: Repair | None = None,
) -> SearchResult:
    """`makers` default to those that the settings allow and that need no model.

    `standing` is an earlier result, whose patch competes with the new ones.
    """
    verifier = Verifier(builds, engine, task)
    search = _Search(verifier, builds.settings.patch_builds)
    if makers is None:
        makers = [maker for maker in MAKERS if maker.name in builds.settings.patch_makers]
    found = None
    try:
        if standing:
            search.enter(standing)
        for _ in range(_ROUNDS):
            # A new input of the bug lets the makers do better. So does a late refusal, since they
            # stop at a few patches that pass the quick checks.
            known = len(verifier.reproducers), search.refused_late
            found = search.round(replace(task, reproducers=tuple(verifier.reproducers)), makers)
            if found or (len(verifier.reproducers), search.refused_late) == known:
                break
    except Unverifiable as reason:
        search.refusals = [str(reason)]
    if not found and not search.refusals:
        search.refusals = ["no maker has a patch to offer for this crash"]
    refusals = tuple(dict.fromkeys(search.refusals))[-_REFUSALS_KEPT:]
    return SearchResult(
        (found or Repair()).replace(refusals=refusals),
        verifier.reproducers[len(task.reproducers) :],
        verifier.other_bugs,
    )


@dataclass
class _Entry:
    """A patch that has passed the cheaper checks. It has `checks` once it has passed all."""

    patch: Patch
    maker: str
    evidence: Evidence
    checks: tuple[CheckOutcome, ...] = ()


class _Search:
    """It is also the `Trial` that makers are given. Patches are told apart by their diffs."""

    def __init__(self, verifier: Verifier, budget: int) -> None:
        self.refusals: list[str] = []
        self.refused_late = 0
        self._verifier = verifier
        self._budget = budget
        self._share = 0
        self._maker = ""
        self._paid: set[str] = set()
        self._refused: dict[str, Refused] = {}
        self._entries: dict[str, _Entry] = {}

    def enter(self, standing: Repair) -> None:
        self.refusals += standing.refusals
        if patch := standing.patch:
            evidence = self._verifier.differential.weigh(patch)
            self._entries[patch.diff] = _Entry(patch, standing.generator, evidence, standing.checks)

    def round(self, task: PatchTask, makers: Sequence[PatchGenerator]) -> Repair | None:
        for number, maker in enumerate(makers):
            self._maker, self._share = maker.name, -(-self._budget // (len(makers) - number))
            passed = 0
            for patch in maker.candidates(task, self):
                entry = self._admit(patch) if self._pay(patch) else None
                if entry and not entry.evidence.doubt and self._confirm(entry):
                    return self._best()
                passed += patch.diff in self._entries
                if passed == _PASSES_PER_MAKER or (self._share <= 0 and not entry):
                    break
            # What later makers offer is cruder, and not worth their builds beside a fair patch.
            fair = any(entry.evidence.chance >= FAIR for entry in self._entries.values())
            if fair and (best := self._best()) and best.chance >= FAIR:
                return best
        return self._best()

    def __call__(self, patch: Patch) -> bool:
        return self._pay(patch) and self._passes(patch, self._verifier.sift)

    def _pay(self, patch: Patch) -> bool:
        """Past its share of builds every answer is no, so a maker settles for what it has."""
        if patch.diff not in self._paid:
            if self._share <= 0:
                self.refusals.append("the search used all of its builds (CRS_PATCH_BUILDS)")
                return False
            self._paid.add(patch.diff)
            self._share, self._budget = self._share - 1, self._budget - 1
        return True

    def judge(self, patch: Patch) -> Evidence | Refused:
        entry = self._admit(patch)
        return entry.evidence if entry and self._confirm(entry) else self._refused[patch.diff]

    def _admit(self, patch: Patch) -> _Entry | None:
        if patch.diff not in self._entries and self._passes(patch, self._verifier.sift):
            evidence = self._verifier.differential.weigh(patch)
            log.debug(f"weighed a patch: {evidence.doubt or 'no doubt'}\n{patch.diff}")
            self._entries[patch.diff] = _Entry(patch, self._maker, evidence)
        return self._entries.get(patch.diff)

    def _confirm(self, entry: _Entry) -> bool:
        def verify(patch: Patch) -> None:
            # One that has passed before is screened again: the bug may have more inputs by now.
            check = self._verifier.screen if entry.checks else self._verifier.verify
            entry.checks = _latest(*entry.checks, *check(patch))

        return self._passes(entry.patch, verify)

    def _best(self) -> Repair | None:
        ranked = sorted(self._entries.values(), key=lambda entry: entry.evidence.rank)
        if (best := next(filter(self._confirm, ranked), None)) is None:
            return None
        evidence = best.evidence
        return Repair(
            patch=best.patch,
            generator=best.maker,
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
            log.debug(f"refused a patch: {refusal}\n{patch.diff}")
            self.refusals.append(str(refusal))
            self._refused[patch.diff] = refusal
            self.refused_late += bool(self._entries.pop(patch.diff, None))
            if refusal.reproducer and refusal.reproducer not in self._verifier.reproducers:
                self._verifier.reproducers.append(refusal.reproducer)
            return False
        return True


def _behaviour(evidence: Evidence) -> CheckOutcome:
    if evidence.lost or evidence.harms or evidence.drift or evidence.output_changed:
        return CheckOutcome.failed("behaviour", "some valid inputs run differently with it")
    if not evidence.exercised:
        return CheckOutcome.not_run("behaviour", "no valid input is known to run what it changes")
    statement = f"runs the same lines with the same output on {evidence.inputs} valid inputs"
    return CheckOutcome(name="behaviour", statement=statement)


def _latest(*checks: CheckOutcome) -> tuple[CheckOutcome, ...]:
    return tuple({check.name: check for check in checks}.values())
