"""The output folder of a run. It may hold the user's own files, or have come from a stranger."""

import fcntl
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from crs.config import load_settings
from crs.errors import BadInput, CrsError
from crs.store import safe_fs
from crs.store.files import Blobs
from crs.store.folder_seal import is_sealed, seal
from crs.store.format_version import refuse_newer_report
from crs.store.result_files import (
    FOLDERS,
    REPORT_START,
    REPORTS,
    SCORES,
    ResultFiles,
    in_the_way,
    is_blank,
)
from crs.store.untrusted_database import vet

# Logs only grow, and are known by how they begin.
_LOGS = {"run.log": rb"(?m).*?^\d\d:\d\d:\d\d ", "judge.log": rb'\{"event": '}
RUN_WRITES = (*REPORTS, *_LOGS, *FOLDERS)
CACHES = (
    *("builds", "builds.jsonl", "ccache", "contents", "jazzer", "mirrors", "recordings"),
    *("suite", "workspaces", "challenge", "challenge.json", "challenge.generated"),
)
"""All that is ever kept in `scratch/`."""

_MARK = b"crs\n"
_DATABASES = ("records.sqlite", "judge/records.sqlite")
_FINDING = "findings/" + "[0-9a-f]" * 8
# The results by name, and how each begins.
_RESULTS = {
    "report.json": REPORT_START,
    "report.html": r".* · crs</title>".encode(),
    "report.sarif": rb'.*"driver": \{\s*"name": "crs"',
    "triage.json": rb'\{"commits": \[\n',
    SCORES: rb"(\xef\xbb\xbf)?TeamName,cset,",
    f"{_FINDING}/pov.bin": rb"",
    f"{_FINDING}/report.txt": rb"",
    f"{_FINDING}/patch.diff": rb"diff |--- ",
    f"{_FINDING}/patch.mbox": rb"From 0{40} ",
    "combined/**/*.diff": rb"diff |--- ",
    "combined/**/*.mbox": rb"From 0{40} ",
    "model/*-*-*.md": rb"# \w+: ",
}


@dataclass(frozen=True)
class OutputFolder:
    """A run's `--out`. A resume needs `state/`. `scratch/` has only caches, and may be deleted."""

    root: Path

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    def corpora(self, harnesses: Iterable[str]) -> dict[str, Blobs]:
        keys = list(harnesses)
        if odd := [key for key in keys if not re.fullmatch(r"\w[^/\0]{0,254}", key)]:
            raise BadInput(f"the stored run is damaged: it names a harness {odd[0]!r:.80}")
        return {key: Blobs(self.state / "corpus" / key, "sha1") for key in keys}

    def hide_from_git(self) -> None:
        """For a folder that holds nothing of the user's. It will hold inputs for unfixed bugs."""
        if {path.name for path in self.root.iterdir()} <= {"state", "scratch"}:
            (self.root / ".gitignore").write_text("*\n")


@contextmanager
def claim(
    out: Path, challenge: Path | None, writes: Collection[str] = RUN_WRITES, *, caches: bool = True
) -> Iterator[OutputFolder]:
    """Hold the folder against a second process. One made for a run that never began is removed.

    It is refused if something that no run wrote stands at a name that the caller `writes`. A
    caller that uses no `caches` leaves them as they are.
    """
    folder = OutputFolder(out.resolve())
    if challenge and folder.root.is_relative_to(challenge.resolve()):
        raise BadInput(
            f"{out} lies inside the challenge, which is never modified; choose another --out"
        )
    with _writing(out):
        is_new = not folder.root.exists()
        _refuse_special_files(folder, writes)
        if not (used := _belongs_to_a_run(folder)):
            _refuse_taken(folder, writes)
        if (folder.root / "report.json").is_file():
            refuse_newer_report(folder.root / "report.json")
        folder.state.mkdir(parents=True, exist_ok=True)
        lock = (folder.state / "lock").open("a+b", buffering=0)
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"another crs process is using {out}") from None
        for name in _DATABASES:
            if (folder.state / name).exists():
                vet(folder.state / name)
        with _writing(out):
            results = ResultFiles(folder.root)
            is_noted = lock.tell() > 0 and results.notes.is_dir()
            results.notes.mkdir(exist_ok=True)
            if used and not is_noted:
                _adopt(results)
            if not lock.tell():
                lock.write(_MARK)
            _refuse_foreign(results, writes)
            if caches:
                _drop_foreign_caches(folder.scratch)
        try:
            yield folder
        except CrsError:
            if is_new and not any(folder.state.glob("*.sqlite")):
                for made in ("state", "scratch", "run.log", ".gitignore"):
                    safe_fs.remove(folder.root / made)
                with suppress(OSError):
                    folder.root.rmdir()
            raise


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror}") from None


def _refuse_special_files(folder: OutputFolder, writes: Collection[str]) -> None:
    """A link would have the run read or write elsewhere, and a pipe would have it wait."""
    for name in ("state", "scratch", *writes):
        path = folder.root / name
        fits = path.is_dir() if name in ("state", "scratch", *FOLDERS) else path.is_file()
        if path.is_symlink() or (path.exists() and not fits):
            raise in_the_way(folder.root, path)
    unread = [folder.state]
    while unread:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(unread.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    unread.append(Path(entry))
                elif not entry.is_file(follow_symlinks=False):
                    raise in_the_way(folder.root, Path(entry))


def _belongs_to_a_run(folder: OutputFolder) -> bool:
    lock = safe_fs.read_file(folder.state / "lock", len(_MARK))
    if lock == _MARK or any((folder.state / name).is_file() for name in _DATABASES):
        return True
    # It was killed before it had a database.
    names = {path.name for path in folder.state.glob("*")}
    return lock == b"" and names <= {"lock", "written", "blobs", "judge"}


def _refuse_taken(folder: OutputFolder, writes: Collection[str]) -> None:
    """In a folder that no run has used, so that a refusal leaves it as it was."""
    root = folder.root
    taken = [root / name for name in ("scratch", "findings") if (root / name).exists()]
    taken += folder.state.glob("*")
    taken += (
        path for path, _ in _at_result_names(root) if path.relative_to(root).parts[0] in writes
    )
    # The shell makes a log that it is to redirect into.
    taken += (root / name for name in _LOGS if name in writes and _start_of(root / name))
    if taken:
        raise in_the_way(root, taken[0])


def _adopt(results: ResultFiles) -> None:
    """Take note of what a release wrote that kept no notes."""
    for path, start in _at_result_names(results.out):
        data = safe_fs.read_file(path, 1 << 30, within=results.out)
        if data and re.match(start, data, re.DOTALL):
            results.note(path, data)


def _refuse_foreign(results: ResultFiles, writes: Collection[str]) -> None:
    out = results.out
    named = {path for path, _ in _at_result_names(out)}
    named |= {
        path for name in FOLDERS for path in safe_fs.walk(out / name) if results.has_note(path)
    }
    for path in sorted(named):
        if path.relative_to(out).parts[0] in writes:
            results.need_free(path)
    for name in _LOGS.keys() & set(writes):
        data = _start_of(out / name)
        if not (is_blank(data) or re.match(_LOGS[name], data, re.DOTALL)):
            raise in_the_way(out, out / name)


def _at_result_names(out: Path) -> Iterator[tuple[Path, bytes]]:
    """What stands at the name of a result, and how that result begins."""
    for pattern, start in _RESULTS.items():
        # Only a wildcard makes `glob` list a link that leads nowhere.
        yield from ((path, start) for path in out.glob(f"{pattern[:-1]}[{pattern[-1]}]"))


def _start_of(path: Path) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(1 << 16)
    return b""


def _drop_foreign_caches(scratch: Path) -> None:
    """Git runs in the mirrors, and builds are believed, so caches from elsewhere are dropped,
    unless the user vouches for them.
    """
    if not is_sealed(scratch):
        scratch.mkdir(exist_ok=True)
        # A build can leave a set-user-ID program, which no other user may reach.
        with suppress(PermissionError):
            scratch.chmod(0o700)
        if not load_settings().trust_cache:
            for name in CACHES:
                safe_fs.remove(scratch / name)
        seal(scratch)
