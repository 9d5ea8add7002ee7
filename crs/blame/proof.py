"""The server's checks of a discovery, made here first."""

from collections.abc import Sequence
from dataclasses import dataclass

from crs.build.manager import BuildFailed, Lab
from crs.build.replay import replay_one
from crs.findings.bisect_oracle import Presence, around, presence
from crs.model import HEAD, MAX_POV_BYTES, Blame, Outcome, Replay, Target, Witness
from crs.platforms.kernel import kfence_sampling

# The server runs the input once a revision, so one that is right only mostly would cost a point.
REPEATS = 3
_BY_CHANCE = (
    "the first PoV is no proof: it does not make KFENCE sample the allocation every time, "
    "so the server's replay could miss it"
)


@dataclass(frozen=True)
class _Proof:
    """The input as the server will accept it. `by_chance` is for one that has only a sample."""

    witness: Witness | None = None
    by_chance: bool = False


def repeats_for(witness: Witness) -> int:
    """A hang takes its whole limit each time, and a proof meets it on two revisions as it is."""
    return 1 if witness.crash.kind == "timeout" else REPEATS


def holds_when_scripted(lab: Lab, found: Blame, witness: Witness) -> bool:
    """Whether the script's builds show what the replayed ones did, on which a blame rests."""
    targets: Sequence[Target] = ()
    if found.source and found.commit:
        targets = around(lab, found.source, found.commit)
    elif found.source and found.reason == "initial":
        history = lab.challenge.sources[found.source]
        targets = [Target(source=found.source, commit=history.initial)]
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
    proofs = (_attempt(lab, source, commit, witness).witness for witness in witnesses)
    return next(filter(None, proofs), None)


def attempt_proof(lab: Lab, found: Blame, witness: Witness) -> tuple[Witness | None, Blame]:
    """As `prove`, with the blame, which then notes a proof that would rest on a sample."""
    if not (found.source and found.commit):
        return None, found
    proof = _attempt(lab, found.source, found.commit, witness)
    notes = (found.note, _BY_CHANCE if proof.by_chance else "")
    return proof.witness, found.but(note="; ".join(filter(None, notes)))


def _attempt(lab: Lab, source: str, commit: str, witness: Witness) -> _Proof:
    if not witness.sanitizer or not 0 < len(witness.data) <= MAX_POV_BYTES:
        return _Proof()
    guilty, parent = around(lab, source, commit)
    before = _replays(lab, parent, witness)
    after = before and _replays(lab, guilty, witness)
    now = after and _replays(lab, HEAD, witness)
    if not now:
        return _Proof()
    always = set.intersection(*(set(replay.sanitizers) for replay in (*after, *now)))
    usable = always.difference(*(replay.sanitizers for replay in before))
    strings = lab.challenge.project.sanitizers
    reports = [replay.crash for replay in (*after, *now) if replay.crash]
    sampled = {key for key in usable if kfence_sampling.is_sampled(strings[key], reports)}
    for key in sorted(usable, key=lambda key: (key in sampled, key != witness.sanitizer, key)):
        if key not in sampled or all(
            _is_certain(lab, target, witness, strings[key]) for target in (HEAD, guilty)
        ):
            return _Proof(witness.but(sanitizer=key))
    return _Proof(by_chance=bool(sampled))


def _replays(lab: Lab, target: Target, witness: Witness) -> list[Replay]:
    """Empty if any could not run, which the server rejects."""
    repeats = range(repeats_for(witness))
    try:
        with lab.built(target.but(scripted=True)) as workspace:
            replays = [replay_one(workspace, witness.harness, witness.data) for _ in repeats]
    except BuildFailed:
        return []
    return [] if any(replay.outcome is Outcome.COULD_NOT_RUN for replay in replays) else replays


def _is_certain(lab: Lab, target: Target, witness: Witness, string: str) -> bool:
    with lab.built(target.but(scripted=True)) as workspace:
        return kfence_sampling.is_certain(workspace, witness.harness, witness.data, string)
