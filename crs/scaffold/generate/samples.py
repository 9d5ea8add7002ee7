"""The few inputs that every trial starts from: the project's sample files, and some plain ones."""

import re
from collections import defaultdict
from itertools import zip_longest
from pathlib import PurePosixPath

from crs.platforms.registry import LANGUAGES
from crs.scaffold.generate.project import Project

LONGEST = 8 << 10

_MOST = 100
_LARGEST_FILE = 256 << 10
_FOLDER = re.compile(r"(?i)(test|regress|sample|example|input|data|fixture|corp|seed|fuzz)[^/]*/")
_TOOLING = re.compile(r"(?i)(^|/)(\.|makefile|cmakelists|meson)|\.(sh|py|pl|am|in|m4|cmake|dict)$")
# Formats that many libraries read, for a project that ships no sample.
_PLAIN = (
    b"The quick brown fox jumps over the lazy dog. " * 4,
    b'{"name": "a\\n\\u00e9", "list": [1, -2.5e3, true, null], "more": {"b": []}}',
    b'<?xml version="1.0"?>\n<a b="c"><!-- d --><e>f &amp; g</e><h/></a>\n',
    b"# note\n[part]\nname = value\nlist:\n  - 1\n  - two\n",
    b"https://user@www.example.org:80/a/b?c=d#e",
    "gr\u00fc\u00dfe.\u4f8b\u3048.example".encode(),
    b"1234567890123456",
    b"1",
    bytes(range(256)),
    bytes(64),
)


def samples(project: Project) -> list[bytes]:
    """Folders and endings take turns, and in each the smaller files come first."""
    kinds = defaultdict[tuple[str, str], list[str]](list)
    for path, size in sorted(project.sizes.items(), key=lambda pair: pair[::-1]):
        is_data = _FOLDER.search(path) and not _TOOLING.search(path) and not LANGUAGES.of(path)
        if is_data and 0 < size <= _LARGEST_FILE:
            kinds[str(PurePosixPath(path).parent), PurePosixPath(path).suffix].append(path)
    paths = [path for row in zip_longest(*kinds.values()) for path in row if path][:_MOST]
    return list(dict.fromkeys([*_PLAIN, *(project.read(path)[:LONGEST] for path in paths)]))
