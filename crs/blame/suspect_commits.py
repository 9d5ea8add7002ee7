"""The commits that touched a crash's stacks, which are tried before bisecting."""

from collections import defaultdict

from crs.challenge.challenge import Challenge, Location
from crs.code.symbols import plain_name
from crs.domain import Commit, CommitRanking, Crash

_FRAMES = 6


def suspects(challenge: Challenge, ranking: CommitRanking, crash: Crash) -> list[Commit]:
    """Those that touched the functions of the crash, allocation and free stacks, likeliest first.

    Surviving lines follow moved and renamed code. Names catch a commit that only removed lines.
    """
    evidence: dict[str, float] = defaultdict(float)
    for stack, weight in ((crash.stack, 1.0), (crash.freed, 1.0), (crash.allocated, 0.6)):
        innermost: dict[str, Location] = {}
        for place in challenge.locate(stack):
            innermost.setdefault(place.function, place)
        for depth, place in enumerate(list(innermost.values())[:_FRAMES]):
            body = _lines_around(challenge, place)
            for commit in ranking.commits:
                if commit.source == place.source:
                    evidence[commit.sha] += weight * _closeness(commit, place, body) / (1 + depth)
    ranked = sorted(ranking.commits, key=lambda c: -evidence[c.sha] * (1 + c.score / 5))
    return [commit for commit in ranked if evidence[commit.sha]]


def _lines_around(challenge: Challenge, place: Location) -> range:
    history = challenge.sources[place.source]
    file = history.file(history.head, place.path)
    if function := file.function_at(place.line) if file else None:
        return range(function.first, function.last + 1)
    return range(place.line - 10, place.line + 11)


def _closeness(commit: Commit, place: Location, body: range) -> float:
    lines = [line for line in commit.surviving.get(place.path, ()) if line in body]
    name = plain_name(place.function)
    touched = bool(lines) or name in commit.functions
    risk = max((r.weight for r in commit.risks if r.function == name), default=0)
    # A commit that only rearranges a function is credited with its lines too.
    substance = min(1, 0.3 + abs(commit.growth.get(name, 0)) / 4)
    return (touched + 2 * (place.line in lines) + risk / 2) * substance
