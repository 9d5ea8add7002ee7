"""The search for one bug's patch: makers propose, and the verifier decides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import structlog

from crs.challenge.lab import Lab
from crs.engine.protocol import Engine
from crs.model import Patch, Repair, Witness
from crs.patch.case import Case, Maker
from crs.patch.reversal import Reversal
from crs.patch.verifier import Refused, Unverifiable, Verifier

log = structlog.get_logger()

MAKERS: tuple[Maker, ...] = (Reversal(),)
_ROUNDS = 5
_REFUSALS_KEPT = 10


@dataclass(frozen=True)
class Result:
    """Beside the repair, the inputs that verifying turned up: this bug's, and other bugs'."""

    repair: Repair
    more_inputs: Sequence[Witness]
    other_bugs: Sequence[Witness]


def repair(lab: Lab, engine: Engine, case: Case, makers: Sequence[Maker] = MAKERS) -> Result:
    search = _Search(Verifier(lab, engine, case), lab.settings.patch_builds)
    found = None
    try:
        for _ in range(_ROUNDS):
            known = len(search.verifier.witnesses)
            found = search.round(replace(case, witnesses=tuple(search.verifier.witnesses)), makers)
            if found or len(search.verifier.witnesses) == known:
                break
    except Unverifiable as reason:
        search.refusals = [str(reason)]
    if not found and not search.refusals:
        search.refusals = [_nothing_to_try(case)]
    refusals = tuple(dict.fromkeys(search.refusals))[-_REFUSALS_KEPT:]
    verifier = search.verifier
    return Result(
        (found or Repair()).but(refusals=refusals),
        verifier.witnesses[len(case.witnesses) :],
        verifier.other_bugs,
    )


class _Search:
    def __init__(self, verifier: Verifier, budget: int) -> None:
        self.verifier = verifier
        self.refusals: list[str] = []
        self._budget = budget
        self._screened: dict[Patch, bool] = {}

    def round(self, case: Case, makers: Sequence[Maker]) -> Repair | None:
        """Ends early on a new input of the bug, with which the makers can do better."""
        for maker in makers:
            for patch in maker.candidates(case, self._cures):
                try:
                    checks = self.verifier.verify(patch)
                except Refused as refusal:
                    self._refuse(patch, refusal)
                    if refusal.witness:
                        self.verifier.witnesses.append(refusal.witness)
                        self._screened = {p: ok for p, ok in self._screened.items() if not ok}
                        return None
                else:
                    return Repair(patch=patch, maker=maker.name, checks=tuple(checks))
        return None

    def _cures(self, patch: Patch) -> bool:
        """Past the budget every answer is no, so a maker settles for the best that it has."""
        if patch not in self._screened:
            if self._budget <= 0:
                self.refusals.append("the search used all of its builds (CRS_PATCH_BUILDS)")
                return False
            self._budget -= 1
            try:
                self._screened[patch] = bool(self.verifier.screen(patch))
            except Refused as refusal:
                self._refuse(patch, refusal)
        return self._screened[patch]

    def _refuse(self, patch: Patch, refusal: Refused) -> None:
        log.debug(f"refused a patch: {refusal}\n{patch.diff}")
        self.refusals.append(str(refusal))
        self._screened[patch] = False


def _nothing_to_try(case: Case) -> str:
    if case.blame.commit or case.blame.suspects:
        return "no part of the guilty commit can be undone in a file that a patch may change"
    return "there is no guilty commit to undo"
