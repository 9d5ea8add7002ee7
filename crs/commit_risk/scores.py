"""A commit's score: its chance of a bug that a harness can find, over that of the mean commit."""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean

from crs.commit_risk.features import PLATFORM_RISK
from crs.domain import Commit, CommitFacts, CommitRanking

FITTED = {
    "changes_a_function": 0.2,
    "lines_in_functions": 0.2,
    "conditions_gained": 0.34,
    "loses_a_condition": 0.7,
    "shrinks": 0.8,
    "surviving": 0.93,
}
"""As `python -m bench.ranking histories` prints them. docs/benchmarks.md names the histories."""

# The rest are judgement: the histories are of C and C++, and were neither built nor fuzzed.
_PLATFORM_WEIGHT = 0.35
_UNBUILT = 0.02
_UNREACHABLE = 0.05
_NEVER_RUN = 0.3

_ALWAYS_RISKY = 10


def ranked(commits: Iterable[Commit], weights: Mapping[str, float] = FITTED) -> CommitRanking:
    """By their features and facts, but new code comes first. Commits that tie keep their order."""
    listed = list(commits)
    built = _over_the_mean([_by_diff(c.features, weights) * by_build(c.facts) for c in listed])
    scores = _over_the_mean([s * _by_coverage(c.facts) for c, s in zip(listed, built, strict=True)])
    # Coverage has no say here, or the page would drop the very commits that were never reached.
    least = min(sorted(built)[-_ALWAYS_RISKY:], default=0)
    scored = [
        commit.replace(
            score=float(f"{score:.4g}"),
            risky=chance >= 1 or (bool(commit.risks) and chance >= least) or _is_new_code(commit),
        )
        for commit, chance, score in zip(listed, built, scores, strict=True)
    ]
    scored.sort(key=lambda commit: (not _is_new_code(commit), -commit.score))
    return CommitRanking(commits=tuple(scored))


def _is_new_code(commit: Commit) -> bool:
    return commit.new and bool(commit.features)


def _by_diff(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """A commit that changes no code has no features, and no chance."""
    total = sum(weight * features.get(name, 0) for name, weight in weights.items())
    return math.exp(total + _PLATFORM_WEIGHT * features.get(PLATFORM_RISK, 0)) if features else 0


def by_build(facts: CommitFacts | None) -> float:
    """The bug may be on any of the lines. None is ruled out, since the facts can be wrong."""
    if not facts or not facts.lines:
        return 1
    reachable = facts.lines - facts.unbuilt - facts.unreachable
    chance = reachable + _UNBUILT * facts.unbuilt + _UNREACHABLE * facts.unreachable
    # A line that has run was reachable, whatever the call graph says.
    return min(1, max(chance, facts.reached or 0) / facts.lines)


def _by_coverage(facts: CommitFacts | None) -> float:
    return _NEVER_RUN if facts and facts.reached == 0 else 1


def _over_the_mean(chances: list[float]) -> list[float]:
    mean = fmean([chance for chance in chances if chance] or [1])
    return [round(chance / mean, 9) for chance in chances]
