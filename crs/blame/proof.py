"""The server's checks of a discovery, made here first."""

from collections.abc import Sequence

from crs.build.lab import BuildFailed, Lab
from crs.build.replay import replay_one
from crs.findings.presence import Presence, around, presence
from crs.model import HEAD, MAX_POV_BYTES, Blame, Outcome, Target, Witness

# The server runs the input once a revision, so one that is right only mostly would cost a point.
REPEATS = 3


def holds_when_scripted(lab: Lab, found: Blame, witness: Witness) -> bool:
    """Whether the script's builds show what the replayed ones did, on which a blame rests."""
    targets: Sequence[Target] = ()
    if found.source and found.commit:
        targets = around(lab, found.source, found.commit)
    elif found.source and found.reason == "initial":
        history = lab.challenge.sources[found.source]
        targets = [Target(source=found.source, commit=history.chain(history.head)[0])]
    for target in targets:
        (replayed,) = presence(lab, target, [witness])
        (scripted,) = presence(lab, target.but(scripted=True), [witness])
        if replayed is not scripted:
            if scripted is not Presence.UNKNOWN:
                lab.distrust_replays(f"a replayed build of {target.commit} is unlike the script's")
            return False
    return True


def prove(lab: Lab, source: str, commit: str, witnesses: Sequence[Witness]) -> Witness | None:
    """The first input, with its sanitizer, that the server will accept for this commit."""
    guilty, parent = around(lab, source, commit)
    for witness in witnesses:
        if not witness.sanitizer or not 0 < len(witness.data) <= MAX_POV_BYTES:
            continue
        before = _fired(lab, parent, witness)
        after = before and _fired(lab, guilty, witness)
        now = after and _fired(lab, HEAD, witness)
        if before and after and now:
            usable = set.intersection(*after, *now).difference(*before)
            for sanitizer in (witness.sanitizer, *sorted(usable)):
                if sanitizer in usable:
                    return witness.but(sanitizer=sanitizer)
    return None


def _fired(lab: Lab, target: Target, witness: Witness) -> list[set[str]] | None:
    """The sanitizers of each repeat. None if any could not run, which the server rejects."""
    try:
        with lab.built(target.but(scripted=True)) as workspace:
            replays = [replay_one(workspace, witness.harness, witness.data) for _ in range(REPEATS)]
    except BuildFailed:
        return None
    if any(replay.outcome is Outcome.COULD_NOT_RUN for replay in replays):
        return None
    return [set(replay.sanitizers) for replay in replays]
