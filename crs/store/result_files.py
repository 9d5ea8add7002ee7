"""Which files of an output folder a run wrote. It replaces no others.

`state/written/` has a note for each file, with a digest of each version that was written. The
note comes before the file, so a kill disowns none.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from crs.errors import BadInput
from crs.store import safe_fs

REPORTS = ("report.json", "report.html", "report.sarif", "triage.json")
FOLDERS = ("findings", "combined", "model")
SCORES = "cqe.csv"
REPORT_START = rb'\s*\{\s*"schema"'
_LARGEST_BYTES = 1 << 30


def is_blank(data: bytes) -> bool:
    """Whether there is nothing to lose, as in a file that a power cut emptied."""
    return not data.strip(b" \t\r\n\0[]{}")


def in_the_way(out: Path, path: Path) -> BadInput:
    name = path.relative_to(out)
    what = "which is a link" if path.is_symlink() else "which no run made"
    return BadInput(f"{out} holds {name}, {what}; move it away, or choose another --out")


@dataclass(frozen=True)
class ResultFiles:
    """The result files of the output folder `out`."""

    out: Path

    @staticmethod
    def holding(path: Path) -> "ResultFiles | None":
        """Those of the output folder in which `path` has the name of a result."""
        for top in (path, *path.parents):
            named = top.name in (*REPORTS, SCORES, *FOLDERS)
            if named and (results := ResultFiles(top.parent)).notes.is_dir():
                return results
        return None

    @property
    def notes(self) -> Path:
        return self.out / "state" / "written"

    def note(self, path: Path, data: bytes) -> None:
        with self._note_of(path).open("a") as file:
            print(_digest(data), file=file)

    def has_note(self, path: Path) -> bool:
        return self._note_of(path).exists()

    def is_free(self, path: Path) -> bool:
        """Whether a run may replace or delete what is there."""
        if (data := safe_fs.read_file(path, _LARGEST_BYTES)) is None:
            return not (path.is_symlink() or path.exists())
        noted = safe_fs.read_file(self._note_of(path), _LARGEST_BYTES) or b""
        return _digest(data).encode() in noted or is_blank(data) or _is_torn_report(path, data)

    def need_free(self, path: Path) -> None:
        for folder in path.relative_to(self.out).parents[:-1]:
            if (self.out / folder).is_symlink() or (self.out / folder).is_file():
                raise in_the_way(self.out, self.out / folder)
        if not self.is_free(path):
            raise in_the_way(self.out, path)

    def _note_of(self, path: Path) -> Path:
        return self.notes / _digest(bytes(path.relative_to(self.out)))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _is_torn_report(path: Path, data: bytes) -> bool:
    if path.name != "report.json" or not re.match(REPORT_START, data):
        return False
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return True
    return False
