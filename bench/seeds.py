"""The files that the baseline fuzzers start from.

The rule is the one that the system began with. It is repeated here so that the baselines stay the
same when the system's own search for seeds changes.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from crs.store import safe_fs

_MOST = 2000
_LARGEST = 32 << 10
_CORPUS = re.compile(r"(?i)(^|/)[^/]*(corpus|corpora|seed|fuzz)[^/]*/")
_SAMPLES = re.compile(r"(?i)(^|/)[^/]*(test|sample|example|input|data|fixture|regress)[^/]*/")
_NOT_DATA = re.compile(
    r"(?i)(^|/)(\.[^/]*|makefile[^/]*|cmakelists\.txt|readme[^/]*|licen[sc]e[^/]*|copying)$"
    r"|\.(sh|bat|py|pl|rb|mk|am|ac|m4|cmake|build|dict|options|zip|o|a|so)$"
    r"|\.(c|h|cc|cpp|cxx|hpp|inc|java)(\.in)?$"
)
_ENTRY = re.compile(rb'^\s*(?:[\w@.-]+\s*=\s*)?"(.+)"\s*$', re.MULTILINE)
_ESCAPE = re.compile(rb'\\x([0-9a-fA-F]{2})|\\([\\"])')
_LONGEST_WORD = 64


def find_seeds(src: Path, source: str) -> list[bytes]:
    """Corpora first, then sample data; small before large."""
    ranked = []
    for name, path in _files(src, source):
        if name.endswith("corpus.zip") and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                members = [m for m in archive.infolist() if 0 < m.file_size <= _LARGEST]
                ranked += [(0, archive.read(member)) for member in members[:_MOST]]
        placed = _CORPUS.search(name) or _SAMPLES.search(name)
        if placed and not _NOT_DATA.search(name) and (data := safe_fs.read_file(path, _LARGEST)):
            ranked.append((0 if _CORPUS.search(name) else 1, data))
    ranked.sort(key=lambda pair: (pair[0], len(pair[1])))
    return list(dict.fromkeys(data for _, data in ranked))[:_MOST]


def find_dictionary(src: Path, source: str) -> bytes:
    """Every `.dict` file as one, in a form that both fuzzers read."""
    words = [
        _ESCAPE.sub(lambda m: m[2] or bytes.fromhex(m[1].decode()), entry)
        for name, path in _files(src, source)
        if name.endswith(".dict")
        for entry in _ENTRY.findall(path.read_bytes())
    ]
    kept = (word for word in dict.fromkeys(words) if len(word) <= _LONGEST_WORD)
    return b"".join(b'"%s"\n' % b"".join(b"\\x%02x" % byte for byte in word) for word in kept)


def _files(src: Path, source: str) -> Iterator[tuple[str, Path]]:
    for path in safe_fs.walk(src):
        root = src / source if path.is_relative_to(src / source) else src
        yield str(path.relative_to(root)), path
