"""The fuzzer's dictionary: constants from commits and harnesses, and any `.dict` files."""

from collections.abc import Iterator
from itertools import islice

from crs.challenge.challenge import Challenge
from crs.code.constants import LONGEST, constants
from crs.code.text import decode
from crs.domain import CommitRanking
from crs.fuzz.own_dictionary import own_words
from crs.store import safe_fs

# Each word dilutes the others, so the least suspect commits are the ones left out.
_FROM_COMMITS = 400
_FROM_FILES = 600
_FILE_LIMIT = 1 << 20


def make_dictionary(challenge: Challenge, ranking: CommitRanking) -> list[bytes]:
    changed = (word.encode("latin-1") for commit in ranking.commits for word in commit.constants)
    words = [
        *islice(dict.fromkeys(changed), _FROM_COMMITS),
        *islice(dict.fromkeys(_from_files(challenge)), _FROM_FILES),
    ]
    return [word for word in dict.fromkeys(words) if 0 < len(word) <= LONGEST]


def _from_files(challenge: Challenge) -> Iterator[bytes]:
    for harness in challenge.project.harnesses.values():
        source = safe_fs.read_file(challenge.root / harness.source, _FILE_LIMIT) or b""
        yield from constants(decode(source))
    yield from own_words(challenge)
