"""A stored workflow cannot run code. The pickle here would only make a marker folder."""

import base64
import errno
import os
import pickle
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from dbos import DBOS

from crs.errors import BadInput, Stopped
from crs.scheduler.jobs import Jobs
from crs.scheduler.safe_unpickle import Foreign, thaw
from crs.scheduler.workflows import launched

DUMP = Path(__file__).parents[1] / "store/stored_run/out/state/workflows.sql"


class Marking:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


def frozen(value):
    return base64.b64encode(pickle.dumps(value)).decode()


@pytest.mark.parametrize("value", [None, False, {"args": ("key",), "kwargs": {}}])
def test_plain_values_come_back(value):
    assert thaw(frozen(value)) == value


@pytest.mark.parametrize("error", [BadInput("no"), Stopped(), OSError(errno.ENOENT, "gone", "f")])
def test_failures_keep_their_class(error):
    again = thaw(frozen(error))
    assert (type(again), str(again)) == (type(error), str(error))


def test_a_librarys_failure_keeps_its_name_and_words():
    assert repr(thaw(frozen(shutil.SameFileError("twins")))) == "SameFileError('twins')"


def test_nothing_is_called_or_imported(tmp_path):
    pickle.loads(pickle.dumps(Marking(tmp_path / "control")))
    assert isinstance(thaw(frozen(Marking(tmp_path / "marker"))), Foreign)
    assert [path.name for path in tmp_path.iterdir()] == ["control"]
    for name in (b"builtins\neval", b"builtins\nSystemExit", b"crs.process\nrun", b"this\ns"):
        assert issubclass(thaw(base64.b64encode(b"c%s\n." % name).decode()), Foreign)
    assert "this" not in sys.modules


def test_dbos_reads_a_stored_run_that_way(tmp_path):
    database, marker = tmp_path / "workflows.sqlite", tmp_path / "marker"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(DUMP.read_text().replace("gAROLg==", frozen(Marking(marker))))
        connection.execute("UPDATE workflow_input SET inputs = ?", [frozen(Marking(marker))])
    with launched(None, f"sqlite:///{database}", 1, roles=(), name="nobody"):
        steps = DBOS.list_workflow_steps("build/3abaa032fcb54979a66fecb05c5809d3")
        assert [isinstance(step["output"], Foreign) for step in steps] == [True, True]
        with pytest.raises(BadInput, match="damaged"):
            Jobs()
    assert not marker.exists()
