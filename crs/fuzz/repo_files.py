"""Reading the challenge's own files, for seeds and dictionaries."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from crs.challenge.challenge import Challenge
from crs.store import safe_fs

_FILLER = re.compile(r"(?i)(lib)?fuzz(er|ing)?|harness|seeds?|corpus|corpora|\..*|[\W_]")


def harnesses_named(challenge: Challenge, path: str) -> set[str]:
    """Those that a file or one of its folders is named after, as `png/` is for `png_fuzzer`."""
    parts = set(map(_subject, path.split("/"))) - {""}
    return {key for key, h in challenge.project.harnesses.items() if _subject(h.name) in parts}


@lru_cache(maxsize=1024)
def _subject(name: str) -> str:
    return _FILLER.sub("", name).lower()


def read_files(
    challenge: Challenge, wanted: Callable[[str], bool], limit: int
) -> Iterator[tuple[str, bytes]]:
    """The files under `src/` whose path is wanted, up to a size, with that path."""
    for name, path in challenge.loose_files.items():
        if wanted(name) and (data := safe_fs.read_file(path, limit)):
            yield name, data
    for history in challenge.sources.values():
        paths = [p for p, size in history.sizes().items() if 0 < size <= limit and wanted(p)]
        for start in range(0, len(paths), 500):
            files = history.files((history.head, path) for path in paths[start : start + 500])
            yield from ((path, file.data) for (_, path), file in files.items())
