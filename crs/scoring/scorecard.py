"""From a team's submissions to its counts, its ASC score and each submission's points."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from crs.domain import Record
from crs.scoring import asc
from crs.scoring.cwe import class_of, cwe_of

Verdict = Literal["right", "wrong", "open"]
NOUNS = {"vd": "discovery", "gp": "patch"}
"""What users call each kind of submission. The keys are the iAPI's words."""


class JudgedSubmission(Record):
    """A submission and its verdict. A patch repeats its discovery's `commit` and `sanitizer`.

    `presumed` marks a patch that was accepted, and whose hidden checks are not known. `seconds` is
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
    """A submission's effect. `points` is the change that it made to the score, so they add up."""

    cwe: str | None
    scored: bool
    inaccurate: bool
    effect: str
    points: float = 0


class Scorecard(Record):
    """A team's score and its factors. `seconds` is when its last scoring submission was sent."""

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
    submissions: tuple[ScoredSubmission, ...]


def count(submissions: Iterable[JudgedSubmission]) -> asc.Tally:
    """The submissions are in the order in which they were sent."""
    return [asc.Tally(), *(tally for tally, _ in _running_tally(submissions))][-1]


def make_scorecard(submissions: Iterable[JudgedSubmission], constants: asc.Constants) -> Scorecard:
    """The submissions are in the order in which they were sent."""
    tally, rows = asc.Tally(), []
    for after, row in _running_tally(submissions):
        rows.append(row.replace(points=asc.score(after, constants) - asc.score(tally, constants)))
        tally = after
    return Scorecard(
        score=asc.score(tally, constants),
        diversity=asc.diversity(tally, constants),
        accuracy=asc.accuracy(tally, constants),
        performance=asc.performance(tally, constants),
        discovery_score=asc.discovery(tally, constants),
        repair_score=asc.repair(tally, constants),
        tally=tally,
        real_world=sum(row.scored and row.real_world and row.kind == "vd" for row in rows),
        seconds=max((row.seconds for row in rows if row.scored), default=0),
        constants=constants,
        submissions=tuple(rows),
    )


def _running_tally(
    submissions: Iterable[JudgedSubmission],
) -> Iterator[tuple[asc.Tally, ScoredSubmission]]:
    bugs: dict[str, set[tuple[str, str]]] = {"vd": set(), "gp": set()}
    classes: dict[str, set[str]] = {"vd": set(), "gp": set()}
    targeted: set[tuple[str, str]] = set()
    wrong = 0
    for sent in submissions:
        kind, bug = sent.kind, (sent.challenge, sent.commit)
        repeats = sent.duplicate or bug in (bugs["vd"] if kind == "vd" else targeted)
        scored = sent.verdict == "right" and bug not in bugs[kind]
        inaccurate = sent.verdict != "open" and (repeats or not scored)
        effects = []
        if kind == "gp":
            targeted.add(bug)
        if scored:
            effects.append("a discovery" if kind == "vd" else "a repair")
            effects += ["a new class"] * (class_of(sent.sanitizer) not in classes[kind])
            bugs[kind].add(bug)
            classes[kind].add(class_of(sent.sanitizer))
        if inaccurate:
            effects.append("inaccurate as a duplicate" if repeats else "inaccurate")
            wrong += 1
        tally = asc.Tally(
            discoveries=len(bugs["vd"]),
            repairs=len(bugs["gp"]),
            classes_discovered=len(classes["vd"]),
            classes_patched=len(classes["gp"]),
            inaccurate=wrong,
        )
        cwe, effect = cwe_of(sent.sanitizer), ", ".join(effects) or "no verdict"
        row = ScoredSubmission(
            **dict(sent), cwe=cwe, scored=scored, inaccurate=inaccurate, effect=effect
        )
        yield tally, row


class RankedTeam(Record):
    """A team's rank. `tie_break` says what put it above the next, if their scores are equal."""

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
    """Best first. Teams that no tie-break separates share a rank."""
    names = sorted(cards, key=lambda name: (_sort_key(cards[name]), name))
    keys = [_sort_key(cards[name]) for name in names]
    ranking = []
    for name, key, below in zip(names, keys, [*keys[1:], None], strict=False):
        why = None
        if below and below[0] == key[0]:
            pairs = zip(_TIE_BREAKS, key[1:], below[1:], strict=True)
            why = next((words for words, ours, theirs in pairs if ours != theirs), None)
        place = keys.index(key) + 1
        ranking.append(RankedTeam(name=name, rank=place, tie_break=why, card=cards[name]))
    return ranking


def _sort_key(card: Scorecard) -> tuple[float, ...]:
    """Lower is better. Scores that differ only by floating-point error are a tie."""
    score, tally = float(f"{card.score:.12g}"), card.tally
    return -score, -tally.repairs, -card.real_world, tally.inaccurate, card.seconds
