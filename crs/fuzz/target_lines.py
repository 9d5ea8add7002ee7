"""The targets of directed fuzzing: each commit's lines, and the words and numbers in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from crs.challenge.challenge import Challenge
from crs.code.constants import LONGEST, unescape
from crs.code.source_file import SourceFile
from crs.code.text import encode, tokens
from crs.domain import Commit, CommitRanking
from crs.platforms.engine import Place, TargetLines, files_at_head
from crs.vcs.changes import lines_at_head

MOST_COMMITS = 400
_MEAN_WEIGHT = 20
# A score is an estimate, so every commit keeps a little effort.
_LEAST_SCORE = 0.05
_OTHER_HARNESS = 0.1
_OLD_TO_NEW = 1 / 3
_OWN_WORDS = 48
_NEARBY_WORDS = 1500
_KEYWORD = re.compile(rb"[^\s%]{1,40}( [^\s%]{1,16})?\s?|[^%]*[\x00-\x08\x80-\xff][^%]*")
# A row of a table, where a macro may turn a name into a string.
_ROW = re.compile(r"\s*[A-Z_\d]+\(\s*([A-Za-z]\w+)\s*,[^;{]*$")


def find_target_lines(
    challenge: Challenge, ranking: CommitRanking
) -> tuple[TargetLines, dict[str, TargetLines]]:
    """The keywords of the changed files, and each commit's target lines by its hash."""
    commits = [commit for commit in ranking.commits if commit.paths][:MOST_COMMITS]
    files = files_at_head(challenge, ((c.source, path) for c in commits for path in c.paths))
    targets = {commit.sha: _target_lines(commit, files) for commit in commits}
    nearby = (word for file in files.values() for word in _compared(file))
    return TargetLines(words=tuple(dict.fromkeys(nearby))[:_NEARBY_WORDS]), targets


def weighted(
    ranking: CommitRanking,
    targets: dict[str, TargetLines],
    solved: Iterable[str | None],
    harness: str,
) -> list[TargetLines]:
    """A commit has at most one bug, so one that is blamed already needs no more effort."""
    done = set(solved)
    commits = [c for c in ranking.commits if c.sha in targets and c.sha not in done]
    weights = {c.sha: targets[c.sha].weight * _effort(c, harness) for c in commits}
    if new := sum(weights[c.sha] for c in commits if c.new):
        old = sum(weights.values()) - new
        # The older commits had their turn in the earlier runs.
        less = min(1, new * _OLD_TO_NEW / old) if old else 1
        weights = {c.sha: weights[c.sha] * (1 if c.new else less) for c in commits}
    return [replace(targets[sha], weight=round(weight, 2)) for sha, weight in weights.items()]


def _effort(commit: Commit, harness: str) -> float:
    effort = _LEAST_SCORE + commit.score
    if commit.facts and commit.facts.harnesses and harness not in commit.facts.harnesses:
        effort *= _OTHER_HARNESS
    return effort * (0.2 + 3 * commit.assessment.suspicion if commit.assessment else 1)


def _target_lines(commit: Commit, files: dict[Place, SourceFile]) -> TargetLines:
    lines: dict[Place, Sequence[int]] = {}
    code: list[str] = []
    for path in commit.paths:
        if file := files.get((commit.source, path)):
            own, cut = lines_at_head(commit, path, file)
            code += [file.code[n - 1] for n in own]
            # A removal leaves no line of its own, so the whole function stands for it.
            lines[commit.source, path] = own or [n for f in cut for n in range(f.first, f.last + 1)]
    words = tuple(dict.fromkeys(chain(*map(_words, code))))[:_OWN_WORDS]
    numbers = tuple(dict.fromkeys(_numbers("\n".join(code))))[:_OWN_WORDS]
    # New keywords mark new routes, which undirected fuzzing is the least likely to find.
    weight = _MEAN_WEIGHT * (2 if any(len(word) > 1 for word in words) else 1)
    return TargetLines(weight, words, numbers, lines)


def _words(line: str) -> Iterator[bytes]:
    if line.lstrip().startswith("#include"):
        return
    if row := _ROW.match(line):
        yield row[1].encode()
    characters = b""
    for token in tokens(line):
        if token[0] in "\"'" and len(token) > 2:
            text = unescape(encode(token[1:-1]))
            characters += text if token[0] == "'" else b""
            if len(text) <= LONGEST and _KEYWORD.fullmatch(text):
                yield text
        elif re.fullmatch(r"0[xX][0-9a-fA-F]{2}", token):
            yield bytes([int(token, 16)])
    # As in `p[0] == 'o' && p[1] == 'k'`.
    if len(characters) > 1:
        yield characters


def _numbers(code: str) -> Iterator[int]:
    for digits in re.findall(r"\b(0[xX][0-9a-fA-F]{1,16}|[1-9]\d{0,18})[uUlL]*\b", code):
        if (value := int(digits, 0)) > 1:
            yield value


def _compared(file: SourceFile) -> Iterator[bytes]:
    """Strings in comparisons and tables, which leaves out most messages."""
    for line in file.code:
        if '"' in line and re.search(r"(?i)cmp|eq|match|strstr|prefix|starts|^\s*[{\"]", line):
            yield from (word for word in _words(line) if len(word) > 1)
