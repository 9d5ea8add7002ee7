"""Whether a revision has the bug that an input shows at the head."""

from collections.abc import Sequence
from enum import Enum

from crs.build.manager import Lab
from crs.build.replay import per_harness
from crs.challenge.challenge import Challenge
from crs.findings.same_bug import same_in_history
from crs.model import Outcome, Replay, Target, Witness


class Presence(Enum):
    PRESENT = "present"
    ABSENT = "absent"
    UNKNOWN = "unknown"


def replay_all(lab: Lab, target: Target, witnesses: Sequence[Witness]) -> list[Replay]:
    inputs = [(witness.harness, witness.data) for witness in witnesses]
    return per_harness(inputs, lambda harness, batch: lab.recall(target, harness, batch))


def presence(
    lab: Lab, target: Target, witnesses: Sequence[Witness], *, by_object: bool = False
) -> list[Presence]:
    replays = zip(replay_all(lab, target, witnesses), witnesses, strict=True)
    return [judge(lab.challenge, target, r, witness, by_object=by_object) for r, witness in replays]


def judge(
    challenge: Challenge, target: Target, replay: Replay, witness: Witness, *, by_object: bool
) -> Presence:
    """An input that hits some other bug on the target counts as absent.

    With `by_object`, a crash elsewhere counts if it is on the same memory.
    """
    if replay.outcome is Outcome.COULD_NOT_RUN:
        return Presence.UNKNOWN
    if replay.crash is None:
        same = witness.sanitizer in replay.sanitizers
    else:
        same = same_in_history(challenge, replay.crash, target, witness.crash, by_object=by_object)
    return Presence.PRESENT if same else Presence.ABSENT


def around(lab: Lab, source: str, commit: str) -> tuple[Target, Target]:
    """The targets of a commit and of its first parent."""
    parent = lab.challenge.sources[source].parents[commit][0]
    return Target(source=source, commit=commit), Target(source=source, commit=parent)


def introduced_by(lab: Lab, source: str, commit: str, witnesses: Sequence[Witness]) -> list[bool]:
    """For each input, whether its bug is in a commit and not in that commit's first parent."""
    guilty, parent = around(lab, source, commit)
    after = presence(lab, guilty, witnesses, by_object=True)
    before = presence(lab, parent, witnesses)
    return [
        a is Presence.PRESENT and b is not Presence.PRESENT
        for a, b in zip(after, before, strict=True)
    ]
