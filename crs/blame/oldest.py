"""The blame of a bug, by whichever of its inputs has crashed for longest.

One input's blame may be a harmless commit that opened its route. Minimising, too, can move an input
onto such a route.
"""

from collections.abc import Sequence

from crs.blame.access import access_of
from crs.blame.proof import REPEATS
from crs.blame.route import Fuzzing, other_route
from crs.blame.search import blame, older_witness
from crs.blame.steady import steady
from crs.blame.suspects import suspects
from crs.build.manager import Lab
from crs.build.replay import witness_of
from crs.findings.bisect_oracle import Presence, around, presence, replay_all
from crs.model import HEAD, Blame, Target, Triage, Witness

_MOST_ROUTES = 4


def oldest(
    lab: Lab,
    triage: Triage,
    fuzzing: Fuzzing,
    witness: Witness,
    others: Sequence[Witness] = (),
    known: Sequence[str] = (),
    *,
    scripted: bool = False,
) -> tuple[Blame, Witness]:
    """`others` are the bug's other inputs, and `known` the commits of other findings."""
    untried, routes = list(others), 0
    found = blame(lab, triage, witness, known, scripted=scripted)

    def in_doubt(why: str) -> Blame:
        older = (commit.sha for commit in suspects(lab.challenge, triage, witness.crash))
        ranked = tuple(dict.fromkeys([str(found.commit), *older]))
        note = f"the input crashes from {str(found.commit)[:10]} on, but {why}"
        return found.but(commit=None, reason="unknown", suspects=ranked, note=note)

    while found.source and found.commit:
        _, parent = around(lab, found.source, found.commit)
        if older := older_witness(lab, found, untried):
            untried.remove(older)
        else:
            route = other_route(
                lab, fuzzing, found.source, found.commit, witness, scripted=scripted
            )
            if route.unexplored:
                why = (
                    "that commit only adds a way to older code, and no input was found that takes "
                    f"the way which its parent has at {route.unexplored}"
                )
                return in_doubt(why), witness
            if route.older is None:
                break
            older = _at_head(lab, route.older)
            if (routes := routes + 1) > _MOST_ROUTES:
                return in_doubt("another input makes the same access before it"), witness
            if older is None:
                if presence(lab, parent, [route.older]) != [Presence.PRESENT]:
                    return in_doubt("another input makes the same access before it"), witness
                earlier = blame(lab, triage, route.older, known, scripted=scripted, until=parent)
                note = f"{found.commit[:10]} changed the way to it, so no one input shows it "
                note += "both before that commit and at the head"
                return earlier.but(note="; ".join(filter(None, (earlier.note, note)))), witness
        earlier = blame(lab, triage, older, known, scripted=scripted)
        if pov := _settled(lab, fuzzing, older, earlier):
            found, witness = earlier, pov
    return found, witness


def _at_head(lab: Lab, older: Witness) -> Witness | None:
    """An input from a parent with its own crash at the head, if its route is still open there."""
    (replay,) = replay_all(lab, HEAD, [older])
    wanted = access_of(lab.challenge, HEAD, older.crash)
    same = replay.crash and access_of(lab.challenge, HEAD, replay.crash) == wanted
    return witness_of(older.harness, older.data, replay) if same else None


def _settled(lab: Lab, fuzzing: Fuzzing, witness: Witness, found: Blame) -> Witness | None:
    """The input shrunk where the bug began, so that it cannot come to need anything newer."""
    if found.source and found.reason != "unknown":
        history = lab.challenge.sources[found.source]
        first = found.commit or history.initial
        return steady(lab, fuzzing.engine, witness, Target(source=found.source, commit=first))
    replays = lab.replay(HEAD, witness.harness, [witness.data] * REPEATS)
    return witness if all(replay.fired for replay in replays) else None
