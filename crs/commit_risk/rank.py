"""From a challenge's history to its commits in order of suspicion."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from crs.challenge.challenge import Challenge
from crs.code.constants import constants
from crs.code.file_roles import is_harness, is_test
from crs.code.text import is_name, printable, tokens
from crs.commit_risk.heuristics import risks_of, score
from crs.domain import Commit, CommitRanking
from crs.vcs.changes import Change, changes_of
from crs.vcs.history import History

_RISKS_KEPT = 20
_CONSTANTS_KEPT = 100
_OVERWRITTEN = 0.25
# Ranking runs beside the first build, so only its name says that a file may be a test.
_LIKE_A_TEST = 0.25


def rank_commits(challenge: Challenge) -> CommitRanking:
    commits = [commit for history in challenge.sources.values() for commit in _assess(history)]
    return CommitRanking(commits=tuple(sorted(commits, key=lambda commit: -commit.score)))


def _assess(history: History) -> Iterator[Commit]:
    initial = [sha for sha, parents in history.parents.items() if not parents]
    surviving = _surviving_lines(history, initial)
    for sha, diffs in history.diffs([sha for sha in history.parents if sha not in initial]):
        changes = sorted(changes_of(history, sha, diffs), key=_is_like_a_test)
        sure = risks_of([change for change in changes if not _is_like_a_test(change)])
        doubtful = risks_of([change for change in changes if _is_like_a_test(change)])
        risks = [*sure, *(risk.replace(weight=risk.weight * _LIKE_A_TEST) for risk in doubtful)]
        points = max(score(sure), score(doubtful) * _LIKE_A_TEST)
        # A bug must still be at the head. A removal has no line there, yet lasts.
        lasts = sha in surviving or any(len(c.removed) > len(c.added) for c in changes)
        yield Commit(
            source=history.name,
            sha=sha,
            subject=history.subjects[sha],
            functions=tuple(dict.fromkeys(name for c in changes for name in c.functions)),
            growth=_growth(changes),
            surviving=surviving.get(sha, {}),
            constants=_constants(changes),
            risks=tuple(risks[:_RISKS_KEPT]),
            score=points * (1 if lasts else _OVERWRITTEN),
        )


def _is_like_a_test(change: Change) -> bool:
    return is_test(change.path) or is_harness(change.path)


def _surviving_lines(
    history: History, initial: Iterable[str]
) -> dict[str, dict[str, tuple[int, ...]]]:
    changed = {path for root in initial for path in history.changed_paths(root, history.head)}
    lines: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for path in filter(history.languages.of, sorted(changed.intersection(history.paths))):
        for sha, numbers in history.blame(path).items():
            lines[sha][printable(path)] = tuple(numbers)
    return dict(lines)


def _growth(changes: Sequence[Change]) -> dict[str, int]:
    growth: Counter[str] = Counter()
    for change in changes:
        added, removed = (_operands(lines) for lines in (change.added, change.removed))
        growth.update(dict.fromkeys(change.functions, added - removed))
    return {name: count for name, count in growth.items() if count}


def _operands(lines: Sequence[str]) -> int:
    return sum(is_name(token) or token[0] in "\"'23456789" for token in tokens("\n".join(lines)))


def _constants(changes: Sequence[Change]) -> tuple[str, ...]:
    """Those of the changed lines, then those on the way to them. One character is one byte."""
    pieces = ["\n".join((*change.added, *change.removed)) for change in changes]
    pieces += dict.fromkeys(change.context for change in changes)
    found = dict.fromkeys(word.decode("latin-1") for piece in pieces for word in constants(piece))
    return tuple(found)[:_CONSTANTS_KEPT]
