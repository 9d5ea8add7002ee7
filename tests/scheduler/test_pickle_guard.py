"""A stored workflow cannot run code. The pickle here would only make a marker folder."""

import base64
import os
import pickle
import sys
import threading

import pytest
from dbos import DBOS

from crs.errors import BadInput
from crs.scheduler.pickle_guard import pickles_refused
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.scheduler.workflows import launched
from tests.store.stored import HISTORY, execute

DUMP = HISTORY.with_name("out") / "state/workflows.sql"


class Marking:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


def test_nothing_is_called_or_imported(tmp_path):
    naming = [b"c%s\n." % name for name in (b"builtins\neval", b"crs.process\nrun", b"this\ns")]
    with pickles_refused():
        for data in (pickle.dumps(Marking(tmp_path / "marker")), *naming):
            with pytest.raises(pickle.UnpicklingError):
                pickle.loads(data)
    assert "this" not in sys.modules
    pickle.loads(pickle.dumps(Marking(tmp_path / "control")))
    assert [path.name for path in tmp_path.iterdir()] == ["control"]


def test_pickles_that_claim_to_be_of_this_release_are_not_run(tmp_path):
    database, marker = tmp_path / "workflows.sqlite", tmp_path / "marker"
    text = base64.b64encode(pickle.dumps(Marking(marker))).decode()
    execute(database, DUMP.read_text().replace("gAROLg==", text))
    execute(database, f"UPDATE workflow_input SET inputs = '{text}'")
    execute(database, "UPDATE workflow_status SET application_version = '2'")
    with launched({}, threading.Event(), f"sqlite:///{database}", 1, (), "nobody") as executor:
        steps = DBOS.list_workflow_steps("build/3abaa032fcb54979a66fecb05c5809d3")
        assert [step["output"] for step in steps] == [text, text]
        with pytest.raises(BadInput, match="damaged"):
            WorkflowTracker(executor)
    assert not marker.exists()
