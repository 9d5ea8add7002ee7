"""Opening a run to read it, wherever its folder has been moved."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from crs.errors import BadInput
from crs.report.run_view import RunView, read_view
from crs.scoring.asc import ASSUMED, Constants
from crs.store.database import open_postgres, open_sqlite, postgres_url
from crs.store.files import Blobs
from crs.store.format_version import refuse_newer_report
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
        for stale in home.glob("records.sqlite*"):
            stale.unlink()
        for file in state.glob("records.sqlite*"):
            shutil.copyfile(file, home / file.name)
    blobs = state / "blobs" if (state / "blobs").is_dir() else temporary
    return Store(open_sqlite(home / "records.sqlite"), Blobs(blobs))


class RunReader:
    """Reads a run from its folder, or from a cluster's database, which need not be up yet.

    A folder is opened anew for each view, since another run may have taken its place.
    """

    def __init__(
        self, out: Path, temporary: Path, database_url: str | None, constants: Constants
    ) -> None:
        self.out = out
        self._constants = constants
        self.in_cluster = bool(database_url)
        self._temporary = temporary
        self._url = postgres_url(database_url) if database_url else None
        self._shared: Store | None = None
        if not self._url:
            open_store(out, temporary).close()

    def view(self) -> RunView | None:
        """None until the run has begun."""
        if not self._url:
            if _is_being_made(self.out / "state" / "records.sqlite"):
                return None
            with closing(open_store(self.out, self._temporary)) as store:
                return self._view(store)
        if self._shared is None:
            if not (blobs := self.out / "state" / "blobs").is_dir():
                return None
            self._shared = Store(open_postgres(self._url, connections=1), Blobs(blobs))
        return self._view(self._shared)

    def close(self) -> None:
        if self._shared:
            self._shared.close()

    def _view(self, store: Store) -> RunView | None:
        with store.read() as records:
            run = records.run.get()
        return read_view(store, run, self.out, self._constants) if run else None


def _is_being_made(database: Path) -> bool:
    """Whether a run has yet to make its tables. Opening the store would make them too."""
    if not (database.is_file() and os.access(database, os.W_OK)):
        return False
    address = f"{database.resolve().as_uri()}?mode=rw"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
        return not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    return False


@contextmanager
def open_run(
    out: Path, database_url: str | None = None, constants: Constants = ASSUMED
) -> Iterator[RunReader]:
    with (
        tempfile.TemporaryDirectory(prefix="crs-report-") as temporary,
        closing(RunReader(out, Path(temporary), database_url, constants)) as reader,
    ):
        yield reader
