"""From a team's submissions to its counts, its ASC score and each submission's part in that."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from crs.model import Record
from crs.scoring import asc
from crs.scoring.cwe import class_of, cwe_of

Verdict = Literal["right", "wrong", "open"]
NOUNS = {"vd": "discovery", "gp": "patch"}
"""What users call each kind of submission. The keys are the iAPI's words."""


class JudgedSubmission(Record):
    """One submission. A GP repeats the `commit` and the `sanitizer` string of its VD.

    `presumed` marks a GP that was accepted, and whose hidden checks are not known. `seconds` is
    how long the team had worked when it was sent.
    """

    id: str
    kind: Literal["vd", "gp"]
    commit: str
    sanitizer: str
    verdict: Verdict
    duplicate: bool = False
    presumed: bool = False
    real_world: bool = False
    challenge: str = ""
    finding: str | None = None
    seconds: float = 0
    reason: str = ""


class ScoredSubmission(JudgedSubmission):
    """`points` is the change that it made to the score, so a card's parts add up to that."""

    cwe: str | None
    scored: bool
    inaccurate: bool
    effect: str
    points: float


class Scorecard(Record):
    """`assumed` names the constants that were left at their defaults.

    `seconds` is when the last submission that scored was sent.
    """

    score: float
    diversity: float
    accuracy: float
    performance: float
    discovery_score: float
    repair_score: float
    tally: asc.Tally
    real_world: int
    seconds: float
    constants: asc.Constants
    assumed: tuple[str, ...]
    parts: tuple[ScoredSubmission, ...]


class _Step(Record):
    scored: bool
    inaccurate: bool
    effect: str
    tally: asc.Tally


def count(attempts: Iterable[JudgedSubmission]) -> asc.Tally:
    """The attempts are in the order in which they were sent."""
    return [asc.Tally(), *(step.tally for step in _steps(attempts))][-1]


def make_scorecard(attempts: Iterable[JudgedSubmission], constants: asc.Constants) -> Scorecard:
    """The attempts are in the order in which they were sent."""
    attempts = list(attempts)
    tally, parts = asc.Tally(), []
    for attempt, step in zip(attempts, _steps(attempts), strict=True):
        parts.append(
            ScoredSubmission(
                **attempt.model_dump(),
                **step.model_dump(exclude={"tally"}),
                cwe=cwe_of(attempt.sanitizer),
                points=asc.score(step.tally, constants) - asc.score(tally, constants),
            )
        )
        tally = step.tally
    return Scorecard(
        score=asc.score(tally, constants),
        diversity=asc.diversity(tally, constants),
        accuracy=asc.accuracy(tally, constants),
        performance=asc.performance(tally, constants),
        discovery_score=asc.discovery(tally, constants),
        repair_score=asc.repair(tally, constants),
        tally=tally,
        real_world=sum(p.scored and p.real_world and p.kind == "vd" for p in parts),
        seconds=max((part.seconds for part in parts if part.scored), default=0),
        constants=constants,
        assumed=constants.assumed,
        parts=tuple(parts),
    )


def _steps(attempts: Iterable[JudgedSubmission]) -> Iterator[_Step]:
    bugs: dict[str, set[tuple[str, str]]] = {"vd": set(), "gp": set()}
    classes: dict[str, set[str]] = {"vd": set(), "gp": set()}
    targeted: set[tuple[str, str]] = set()
    wrong = 0
    for attempt in attempts:
        kind, bug = attempt.kind, (attempt.challenge, attempt.commit)
        repeats = attempt.duplicate or bug in (bugs["vd"] if kind == "vd" else targeted)
        scored = attempt.verdict == "right" and bug not in bugs[kind]
        inaccurate = attempt.verdict != "open" and (repeats or not scored)
        effects = []
        if kind == "gp":
            targeted.add(bug)
        if scored:
            effects.append("a discovery" if kind == "vd" else "a repair")
            effects += ["a new class"] * (class_of(attempt.sanitizer) not in classes[kind])
            bugs[kind].add(bug)
            classes[kind].add(class_of(attempt.sanitizer))
        if inaccurate:
            effects.append("inaccurate as a duplicate" if repeats else "inaccurate")
            wrong += 1
        yield _Step(
            scored=scored,
            inaccurate=inaccurate,
            effect=", ".join(effects) or "no verdict",
            tally=asc.Tally(
                discoveries=len(bugs["vd"]),
                repairs=len(bugs["gp"]),
                classes_discovered=len(classes["vd"]),
                classes_patched=len(classes["gp"]),
                inaccurate=wrong,
            ),
        )


class RankedTeam(Record):
    """`tie_break` says what put it above the next team, if their scores are equal."""

    name: str
    rank: int
    tie_break: str | None
    card: Scorecard


_TIE_BREAKS = (
    "more patches that scored",
    "more real-world vulnerabilities",
    "fewer inaccurate submissions",
    "less time",
)


def rank(cards: Mapping[str, Scorecard]) -> list[RankedTeam]:
    """Best first. Teams that no tie-break parts share a rank."""
    names = sorted(cards, key=lambda name: (_merit(cards[name]), name))
    merits = [_merit(cards[name]) for name in names]
    standings = []
    for name, merit, below in zip(names, merits, [*merits[1:], None], strict=False):
        why = None
        if below and below[0] == merit[0]:
            pairs = zip(_TIE_BREAKS, merit[1:], below[1:], strict=True)
            why = next((words for words, ours, theirs in pairs if ours != theirs), None)
        place = merits.index(merit) + 1
        standings.append(RankedTeam(name=name, rank=place, tie_break=why, card=cards[name]))
    return standings


def _merit(card: Scorecard) -> tuple[float, ...]:
    """Lower is better. Scores that differ only by floating-point error are a tie."""
    score, tally = float(f"{card.score:.12g}"), card.tally
    return -score, -tally.repairs, -card.real_world, tally.inaccurate, card.seconds
