"""The state machine of a finding. Every change of state goes through `after`."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from crs.domain import REVIEW_CHECK, Blame, CheckResult, Finding, Reproduction, Submission
from crs.domain import FindingState as State


class Event(StrEnum):
    """What can happen to a finding."""

    MINIMISED = "its PoV is minimised"
    PROVED_UNSTEADY = "no input of it fires every time"
    NEW_INPUT = "a new input may fire every time"
    BLAMED = "blame has ended"
    BLAME_REOPENED = "it is to be blamed again"
    PATCH_SEARCHED = "the generators that need no model have ended"
    MODEL_ASKED = "a model has had its turn"
    PATCH_REOPENED = "its patch is to be looked for again"
    PATCH_FELL_SHORT = "an input has got past its patch"
    PATCH_DOUBTED = "a review has shown a valid input that its patch changes"


_BLAMED = (State.PATCH_DUE, State.PATCH_SEARCHED, State.MODEL_ASKED, State.REPATCH_DUE)

TRANSITIONS: dict[Event, dict[State, State]] = {
    Event.MINIMISED: {State.NEW: State.BLAME_DUE},
    Event.PROVED_UNSTEADY: {State.NEW: State.UNSTEADY},
    Event.NEW_INPUT: {State.UNSTEADY: State.NEW},
    Event.BLAMED: {State.BLAME_DUE: State.PATCH_DUE},
    Event.BLAME_REOPENED: dict.fromkeys(_BLAMED, State.BLAME_DUE),
    Event.PATCH_SEARCHED: {
        State.PATCH_DUE: State.PATCH_SEARCHED,
        State.REPATCH_DUE: State.MODEL_ASKED,
    },
    Event.MODEL_ASKED: {State.PATCH_SEARCHED: State.MODEL_ASKED},
    Event.PATCH_REOPENED: {
        State.PATCH_DUE: State.PATCH_DUE,
        State.PATCH_SEARCHED: State.PATCH_DUE,
        State.MODEL_ASKED: State.REPATCH_DUE,
        State.REPATCH_DUE: State.REPATCH_DUE,
    },
    # There is new evidence, so a model gets another turn too.
    Event.PATCH_FELL_SHORT: dict.fromkeys(_BLAMED, State.PATCH_DUE),
    Event.PATCH_DOUBTED: {
        State.PATCH_SEARCHED: State.PATCH_SEARCHED,
        State.MODEL_ASKED: State.PATCH_SEARCHED,
    },
}


class IllegalTransition(Exception):
    """An event that the finding's state does not allow."""


def allows(finding: Finding, event: Event) -> bool:
    return finding.state in TRANSITIONS[event]


def after(finding: Finding, event: Event) -> Finding:
    if not allows(finding, event):
        raise IllegalTransition(f"{event.name} in the state '{finding.state}'")
    moved = finding.replace(state=TRANSITIONS[event][finding.state])
    if moved.state is State.BLAME_DUE:
        return moved.replace(
            blame=Blame(), proof=CheckResult.NOT_RUN, reproduction=None, duplicate_of=None
        )
    return moved


def unsteady(finding: Finding, reproduction: Reproduction, note: str) -> Finding:
    blame = Blame(reason="unknown", note=note)
    return after(finding.replace(reproduction=reproduction, blame=blame), Event.PROVED_UNSTEADY)


def defeated(finding: Finding) -> Finding:
    assert finding.patch
    diffs = (*finding.defeated, finding.patch.diff)
    return after(finding, Event.PATCH_FELL_SHORT).replace(defeated=diffs)


def has_valid_patch(finding: Finding, lines: Iterable[Submission]) -> bool:
    """Whether one of a finding's lines has a patch that is neither defeated nor outdone."""
    outdone = [diff for diff in finding.partial if finding.patch and finding.patch.diff != diff]
    return any(
        line.patch and line.patch.diff not in (*finding.defeated, *outdone) for line in lines
    )


def awaits_model_patch(finding: Finding, lines: Sequence[Submission]) -> bool:
    """Whether a model, if there is one, is to write a patch. `lines` are the finding's own."""
    if finding.state is not State.PATCH_SEARCHED or not finding.repair:
        return False
    patch = finding.undefeated_patch
    sure = patch and patch.diff not in finding.partial and not finding.repair.doubt
    # A template's guard can pass every check, and still report success or miss the cause.
    sure = sure and finding.repair.generator != "template"
    sent = any(line.patch == finding.patch for line in lines)
    return not has_valid_patch(finding, lines) and (sent or not sure)


def awaits_review(finding: Finding, lines: Sequence[Submission]) -> bool:
    """Whether it has a patch that could be submitted, and that no model has reviewed."""
    if not (finding.patch_searched and finding.repair and finding.undefeated_patch):
        return False
    reviewed = any(check.name == REVIEW_CHECK for check in finding.repair.checks)
    return not (reviewed or finding.repair.removes_feature or has_valid_patch(finding, lines))
