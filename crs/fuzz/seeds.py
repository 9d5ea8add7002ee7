"""Starting inputs found in the repository."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice

from crs.challenge.challenge import Challenge
from crs.fuzz.repo_files import read_files
from crs.platforms.registry import LANGUAGES

_MOST = 2000
_LARGEST = 32 << 10
_LARGEST_ARCHIVE = 32 << 20
_CORPUS = re.compile(r"(?i)(^|/)[^/]*(corpus|corpora|seed|fuzz)[^/]*/")
_SAMPLES = re.compile(r"(?i)(^|/)[^/]*(test|sample|example|input|data|fixture|regress)[^/]*/")
_NOT_DATA = re.compile(
    r"(?i)(^|/)(\.[^/]*|makefile[^/]*|cmakelists\.txt|readme[^/]*|licen[sc]e[^/]*|copying)$"
    r"|(^|/)maven_repo/"
    r"|\.(sh|bat|py|pl|rb|mk|am|ac|m4|cmake|build|dict|options|zip|o|a|so)$"
)


def find_seeds(challenge: Challenge) -> list[bytes]:
    """Corpora first, then sample data; small before large, as each is run at every start."""
    ranked = [(0, data) for data in _archived(challenge)]
    ranked += [
        (0 if _CORPUS.search(path) else 1, data)
        for path, data in islice(read_files(challenge, _is_sample, _LARGEST), 10 * _MOST)
    ]
    ranked.sort(key=lambda pair: (pair[0], len(pair[1])))
    return list(dict.fromkeys(data for _, data in ranked))[:_MOST]


def _is_sample(path: str) -> bool:
    placed = _CORPUS.search(path) or _SAMPLES.search(path)
    return bool(placed) and not _NOT_DATA.search(path) and LANGUAGES.of(path) is None


def _archived(challenge: Challenge) -> Iterator[bytes]:
    """The members of each `*corpus.zip`, as OSS-Fuzz projects keep them."""
    for _, data in read_files(challenge, lambda p: p.endswith("corpus.zip"), _LARGEST_ARCHIVE):
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = [m for m in archive.infolist() if 0 < m.file_size <= _LARGEST]
                yield from map(archive.read, members[:_MOST])
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError):
            continue  # Seeds only help; a broken archive takes nothing from the run.
