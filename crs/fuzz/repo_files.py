"""Reading the challenge's own files, for seeds and dictionaries."""

from collections.abc import Callable, Iterator

from crs.challenge.challenge import Challenge
from crs.store import safe_fs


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
