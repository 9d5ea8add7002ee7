"""Starting inputs found in the repository, wherever maintainers keep them."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, islice
from pathlib import PurePosixPath

from crs.challenge.challenge import Challenge
from crs.fuzz.archives import members
from crs.fuzz.repo_files import harnesses_named, read_files
from crs.platforms.registry import LANGUAGES

_MOST = 2000
_MOST_OWN = 10_000
_MOST_BYTES = 64 << 20
# libFuzzer reads no more of a seed.
_LARGEST_IN_CORPUS = 1 << 20
_LARGEST_SAMPLE = 32 << 10
_LARGEST_OF_A_KIND = 256 << 10
_LARGEST_STRAY = 8 << 10
_LARGEST_ARCHIVE = 32 << 20
_MOST_ARCHIVES = 200
_OF_A_KIND = 3
_MOST_STRAYS = 50

_CORPUS = re.compile(r"(?i)(^|/)[^/]*(corpus|corpora)[^/]*/")
_FUZZING = re.compile(r"(?i)(^|/)([^/]*(seed|fuzz)[^/]*|afl([-_][^/]*)?|crash(es|ers)?|pocs?)/")
_SAMPLES = re.compile(r"(?i)(^|/)[^/]*(test|sample|example|input|data|fixture|regress)[^/]*/")
_ARCHIVE = re.compile(r"(?i)(corpus|corpora|seeds?)[^/]*\.(zip|tar|tgz|tar\.(gz|bz2|xz))$")
_NEVER = re.compile(
    r"(?i)(^|/)(\.[^/]*|makefile[^/]*|cmakelists\.txt|readme[^/]*|licen[sc]e[^/]*|copying)$"
    r"|(^|/)(maven_repo|gradle_home|dictionaries)/|\.(dict|options)$"
)
_TOOLING = re.compile(r"(?i)\.(sh|bat|py|pl|rb|mk|am|ac|m4|cmake|build|jar|o|a|so)$")


class _Rank(IntEnum):
    OWN = 0
    CORPUS = 1
    SAMPLE = 2
    STRAY = 3


Found = tuple[_Rank, str, bytes]


def find_seeds(challenge: Challenge) -> list[bytes]:
    """Those of all harnesses."""
    return _chosen([(rank, data) for rank, _, data in _found(challenge)])


def seeds_by_harness(challenge: Challenge) -> dict[str, list[bytes]]:
    """A harness with a corpus in its name gets that first, and no corpus that is another's."""
    named = [
        (harnesses_named(challenge, path) if rank is _Rank.CORPUS else set(), rank, data)
        for rank, path, data in _found(challenge)
    ]
    provided = {key for keys, _, _ in named for key in keys}
    return {
        key: _chosen(
            [
                (_Rank.OWN if key in keys else rank, data)
                for keys, rank, data in named
                if key in keys or not (keys and key in provided)
            ]
        )
        for key in challenge.project.harnesses
    }


def _chosen(ranked: list[tuple[_Rank, bytes]]) -> list[bytes]:
    """Corpora first, then sample data; small before large, as each is run at every start."""
    ranked.sort(key=lambda pair: (pair[0], len(pair[1])))
    most = max(_MOST, min(_MOST_OWN, sum(rank is _Rank.OWN for rank, _ in ranked)))
    seeds = list(dict.fromkeys(data for _, data in ranked))[:most]
    return seeds[: sum(total <= _MOST_BYTES for total in accumulate(map(len, seeds)))]


def _found(challenge: Challenge) -> Iterator[Found]:
    archives = islice(read_files(challenge, _is_archive, _LARGEST_ARCHIVE), _MOST_ARCHIVES)
    yield from _within_limits(
        (f"{path}/{name}", data)
        for path, archive in archives
        for name, data in members(archive, _LARGEST_IN_CORPUS)
    )
    yield from _within_limits(read_files(challenge, _is_in_corpus, _LARGEST_IN_CORPUS))
    yield from _samples(challenge)
    yield from _strays(challenge)


def _within_limits(files: Iterator[tuple[str, bytes]]) -> Iterator[Found]:
    room = 4 * _MOST_BYTES
    for path, data in islice(files, 5 * _MOST_OWN):
        if (room := room - len(data)) < 0:
            return
        yield _Rank.CORPUS, path, data


def _is_archive(path: str) -> bool:
    return bool(_ARCHIVE.search(path)) and "maven_repo/" not in path


def _is_data(path: str) -> bool:
    others = _NEVER.search(path) or _TOOLING.search(path) or _is_archive(path)
    return not others and LANGUAGES.of(path) is None


def _is_in_corpus(path: str) -> bool:
    """The inputs of a compiler or an interpreter are source files."""
    if _CORPUS.search(path):
        return not (_NEVER.search(path) or _is_archive(path))
    return bool(_FUZZING.search(path)) and _is_data(path)


def _samples(challenge: Challenge) -> Iterator[Found]:
    """A large one is taken only if its kind of file has too few small ones."""
    kinds, taken = Counter[str](), set[str]()

    def is_sample(path: str) -> bool:
        return bool(_SAMPLES.search(path)) and _is_data(path) and not _is_in_corpus(path)

    def is_lacking(path: str) -> bool:
        return path not in taken and is_sample(path) and _has_room(kinds, path)

    for path, data in islice(read_files(challenge, is_sample, _LARGEST_SAMPLE), 10 * _MOST):
        _has_room(kinds, path)
        taken.add(path)
        yield _Rank.SAMPLE, path, data
    for path, data in read_files(challenge, is_lacking, _LARGEST_OF_A_KIND):
        yield _Rank.SAMPLE, path, data


def _strays(challenge: Challenge) -> Iterator[Found]:
    """A few small binary files of each kind, from anywhere else."""
    kinds = Counter[str]()

    def is_wanted(path: str) -> bool:
        placed = _SAMPLES.search(path) or _is_in_corpus(path)
        return not placed and _is_data(path) and _has_room(kinds, path)

    files = read_files(challenge, is_wanted, _LARGEST_STRAY)
    binary = ((_Rank.STRAY, path, data) for path, data in files if b"\0" in data)
    return islice(binary, _MOST_STRAYS)


def _has_room(kinds: Counter[str], path: str) -> bool:
    """Counts the file among those with its ending."""
    kinds[kind := PurePosixPath(path).suffix.lower()] += 1
    return kinds[kind] <= _OF_A_KIND
