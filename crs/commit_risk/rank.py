"""From a challenge's history to its commits in order of suspicion, before anything is built."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from crs.challenge.challenge import Challenge
from crs.code.constants import constants
from crs.code.file_roles import is_harness, is_test
from crs.code.text import is_name, printable, tokens
from crs.commit_risk.features import features_of, survival
from crs.commit_risk.heuristics import risks_of, signs_of, substantial
from crs.commit_risk.scores import ranked
from crs.domain import Commit, CommitFacts, CommitRanking
from crs.vcs.changes import Change, changes_of
from crs.vcs.history import History
from crs.vcs.newest_commits import newest_commits

_RISKS_KEPT = 20
_CONSTANTS_KEPT = 100
# Ranking runs beside the first build, so only its name says that a file may be a test.
_LIKE_A_TEST = 0.25
_LONG_HISTORY = 600
_NEWEST = 200

Surviving = dict[str, tuple[int, ...]]


def rank_commits(challenge: Challenge, since: Mapping[str, str] | None = None) -> CommitRanking:
    """The commits after the heads `since` are new."""
    return _ranked(challenge.sources.values(), since or {})


def rank_newest_commits(
    challenge: Challenge, since: Mapping[str, str] | None = None
) -> CommitRanking | None:
    """A ranking to begin with, if the whole one will take long."""
    histories = challenge.sources.values()
    if sum(len(history.parents) for history in histories) <= _LONG_HISTORY:
        return None
    return _ranked((newest_commits(each, _NEWEST) for each in histories), since or {})


def _ranked(histories: Iterable[History], since: Mapping[str, str]) -> CommitRanking:
    commits: list[Commit] = []
    for history in histories:
        last = history.git.resolve(since[history.name]) if history.name in since else None
        new = set(history.git("rev-list", history.head, f"^{last}").split()) if last else set()
        commits += (c.replace(new=True) if c.sha in new else c for c in assess(history))
    return ranked(commits)


def assess(history: History) -> list[Commit]:
    """The commits after the initial one, newest first and not yet scored."""
    read, restyling = list[Reading](), defaultdict[str, list[str]](list)
    for sha, diffs in history.diffs([sha for sha, parents in history.parents.items() if parents]):
        changes = list(changes_of(history, sha, diffs))
        commit = Commit(source=history.name, sha=sha, subject=history.subjects[sha])
        read.append(reading := Reading(commit, changes))
        for path in {change.path for change in changes if reading.only_restyles}:
            restyling[path].append(sha)
    surviving = _surviving_lines(history, restyling)
    return [each.at_head(surviving.get(each.commit.sha, {})) for each in read]


class Reading:
    """What a commit's changes say of it. Those to tests count only where there are no others."""

    def __init__(self, commit: Commit, changes: Sequence[Change]) -> None:
        sure = [change for change in changes if not _is_like_a_test(change.path)]
        doubtful = [change for change in changes if _is_like_a_test(change.path)]
        changes, counted = [*sure, *doubtful], sure or doubtful
        kept = substantial(counted)
        signs = list(signs_of(kept))
        in_tests = risks_of(list(signs_of(substantial(doubtful))) if sure else signs)
        risks = risks_of(signs) if sure else []
        risks += (risk.replace(weight=risk.weight * _LIKE_A_TEST) for risk in in_tests)
        self.only_restyles = bool(changes) and not kept
        self._only_tests = bool(changes) and not sure
        self._added = sum(len(change.added) for change in counted)
        self.commit = commit.replace(
            functions=tuple(dict.fromkeys(name for c in changes for name in c.functions)),
            growth=_growth(changes),
            constants=_constants(changes),
            risks=tuple(risks[:_RISKS_KEPT]),
            features=features_of(kept, signs) if changes else {},
        )

    def at_head(self, surviving: Surviving) -> Commit:
        own = (path for path in surviving if self._only_tests or not _is_like_a_test(path))
        left, features = sum(len(surviving[path]) for path in own), self.commit.features
        return self.commit.replace(
            surviving=surviving,
            features=features and features | survival(left, self._added),
            facts=CommitFacts(lines=left or 1, unbuilt=left or 1) if self._only_tests else None,
        )


def _is_like_a_test(path: str) -> bool:
    return is_test(path) or is_harness(path)


def _surviving_lines(
    history: History, restyling: Mapping[str, Sequence[str]]
) -> dict[str, Surviving]:
    """A line stays its author's through the commits that only restyle its file."""
    changed = set(history.changed_paths(history.initial, history.head))
    lines: dict[str, Surviving] = defaultdict(dict)
    for path in filter(history.languages.of, sorted(changed.intersection(history.paths))):
        for sha, numbers in history.blame(path, restyling.get(printable(path), ())).items():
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
    found: dict[str, None] = {}
    for piece in pieces:
        if len(found) >= _CONSTANTS_KEPT:
            break
        found |= dict.fromkeys(word.decode("latin-1") for word in constants(piece))
    return tuple(found)[:_CONSTANTS_KEPT]
