"""Opening a run to read it, wherever its folder has been moved."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from crs.challenge.challenge import Challenge
from crs.challenge.git import Git
from crs.challenge.history import History
from crs.errors import BadInput, CrsError
from crs.model import Finding, Run
from crs.report.exhibit import Exhibit, basis_of, make_exhibit
from crs.report.view import View, take_view
from crs.store.database import open_postgres, open_sqlite, postgres_url
from crs.store.files import Blobs
from crs.store.formats import refuse_newer_report
from crs.store.records import Store


def open_store(out: Path, temporary: Path) -> Store:
    """The records in a run's folder, which may be read-only."""
    state = out / "state"
    if not out.is_dir():
        problem = "is not a folder" if out.exists() else "does not exist"
        raise BadInput(f"{out} {problem}; name the --out folder of a run")
    refuse_newer_report(out / "report.json")
    if not (state / "records.sqlite").is_file():
        page = out / "report.html"
        hint = f"; open {page}, or give --cluster for a cluster's run" if page.exists() else ""
        raise BadInput(f"{out} holds no run: it has no state/records.sqlite{hint}")
    home = state
    if not all(os.access(path, os.W_OK) for path in (state, state / "records.sqlite")):
        # SQLite writes beside a database even to read it.
        home = temporary
        for file in state.glob("records.sqlite*"):
            shutil.copyfile(file, home / file.name)
    blobs = state / "blobs" if (state / "blobs").is_dir() else temporary
    return Store(open_sqlite(home / "records.sqlite"), Blobs(blobs))


class Reader:
    """`database_url` is a cluster's. Its server need not be up yet."""

    def __init__(self, out: Path, temporary: Path, database_url: str | None) -> None:
        self.out = out
        self._temporary = temporary
        self._url = postgres_url(database_url) if database_url else None
        self._store = None if self._url else open_store(out, temporary)
        self._exhibits: dict[str, Exhibit] = {}
        self._heads: dict[str, str] = {}

    def view(self) -> View | None:
        """None until the run has begun."""
        if self._store is None:
            assert self._url
            if not (blobs := self.out / "state" / "blobs").is_dir():
                return None
            self._store = Store(open_postgres(self._url, connections=1), Blobs(blobs))
        with self._store.read() as records:
            run = records.facts(Run).get("run")
        if run is None:
            return None
        self._heads = run.heads
        return take_view(self._store, run, self.out, self._exhibit)

    def close(self) -> None:
        if self._store:
            self._store.close()

    def _exhibit(self, finding: Finding) -> Exhibit:
        """For a finding whose run stored none."""
        if (basis := basis_of(finding)) not in self._exhibits:
            try:
                self._exhibits[basis] = make_exhibit(finding, self._mirrored)
            except CrsError:
                self._exhibits[basis] = make_exhibit(finding, None)
        return self._exhibits[basis]

    @cached_property
    def _mirrored(self) -> Challenge:
        return _Mirrored(self.out.resolve() / "scratch", self._heads, self._temporary / "git")


class _Mirrored(Challenge):
    """The sources, as far as the run's scratch folder still has their mirrors.

    The folder may be a stranger's, and git's settings can start programs. So only the objects are
    read, through an `empty` repository.
    """

    def __init__(self, scratch: Path, heads: dict[str, str], empty: Path) -> None:
        self.root = self.scratch = empty
        self.sources = {}
        (empty / "refs").mkdir(parents=True, exist_ok=True)
        (empty / "HEAD").write_text("ref: refs/heads/main\n")
        for objects in sorted(scratch.glob("mirrors/*/objects")):
            git = Git({"GIT_DIR": str(empty), "GIT_OBJECT_DIRECTORY": str(objects)}, empty)
            for name in heads.keys() - self.sources.keys():
                with suppress(CrsError):
                    self.sources[name] = History(name, git, heads[name], objects)


@contextmanager
def open_run(out: Path, database_url: str | None = None) -> Iterator[Reader]:
    with (
        tempfile.TemporaryDirectory(prefix="crs-report-") as temporary,
        closing(Reader(out, Path(temporary), database_url)) as reader,
    ):
        yield reader
