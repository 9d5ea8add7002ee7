"""The output folder of a run."""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crs.errors import BadInput, CrsError
from crs.store import trees
from crs.store.files import Blobs
from crs.store.formats import refuse_newer_report

_OURS = ("findings", "report.json", "triage.json", "scratch", "state")


@dataclass(frozen=True)
class Folder:
    """`state/` is what a resumed run needs. `scratch/` holds only caches, and may be deleted."""

    root: Path

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    def corpora(self, harnesses: Iterable[str]) -> dict[str, Blobs]:
        return {key: Blobs(self.state / "corpus" / key, "sha1") for key in harnesses}


@contextmanager
def claim(out: Path, challenge: Path) -> Iterator[Folder]:
    """Hold the folder against a second process. One made for a run that never began is removed."""
    folder = Folder(out.resolve())
    lock_file = folder.state / "lock"
    if folder.root.is_relative_to(challenge.resolve()):
        raise BadInput(
            f"{out} lies inside the challenge, which is never modified; choose another --out"
        )
    taken = [name for name in _OURS if (folder.root / name).exists()]
    if taken and not lock_file.exists() and taken != ["state"]:
        raise BadInput(f"{out} holds {taken[0]}, which no run made; choose another --out")
    refuse_newer_report(folder.root / "report.json")
    is_new = not folder.root.exists()
    try:
        folder.state.mkdir(parents=True, exist_ok=True)
        lock = lock_file.open("w")
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"another crs process is using {out}") from None
        try:
            yield folder
        except CrsError:
            if is_new and not any(folder.state.glob("*.sqlite")):
                trees.remove(folder.root)
            raise
