"""A run that release 0.1.0 left behind when it was killed. Every later release must finish it.

`stored_run/` is never made again. Its databases are SQL dumps, and its corpus is cut to four files.
One bug has an accepted discovery and a patch that awaits its verdict; the other is being blamed.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crs import process
from crs.errors import BadInput
from crs.judge.records import Entry
from crs.model import Delivery, Run, Triage
from crs.report.opening import open_run
from crs.report.page import render
from crs.report.writer import ReportWriter
from crs.scheduler.workflows import STAGES
from crs.store.formats import REPORT_SCHEMA
from crs.store.output_folder import claim
from crs.store.records import Store
from tests.kit import read_report, read_verdicts, snapshot

STORED = Path(__file__).with_name("stored_run")


@pytest.fixture
def out(tmp_path):
    shutil.copytree(STORED / "out", tmp_path / "out")
    for dump in (tmp_path / "out").rglob("*.sql"):
        execute(dump.with_suffix(".sqlite"), dump.read_text())
    return tmp_path / "out"


@pytest.fixture
def stored_kit(kit):
    history = (STORED / "history.fast-export").read_bytes()
    for command in (["fast-import"], ["reset", "--hard"]):
        limits = process.Limits(120)
        assert process.run(["git", *command], limits, cwd=kit.repo.path, stdin=history).ok
    kit.write("src/test/cases", "Ca 97\nDb 98\n")
    return kit


def execute(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def keeps(new, old):
    """Whether a report has every key of an older one, with the same value."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


def test_every_record_opens_and_the_report_keeps_its_keys(out):
    before = read_report(out)
    with closing(Store.in_folder(out / "state")) as store:
        with store.read() as records:
            run, triage = records.facts(Run)["run"], records.facts(Triage)["triage"]
            states = {line.kind: line.state for line in records.submissions.where()}
            inputs = [store.blobs.get(item.pov.blob) for item in records.inputs.where()]
        ReportWriter(store, out).write(run)
    assert states == {"vd": Delivery.ACCEPTED, "gp": Delivery.PENDING}
    assert (len(triage.commits), len(inputs)) == (3, 15)
    with closing(Store.in_folder(out / "state/judge")) as store, store.read() as records:
        assert {entry.kind for entry in records.verdicts(Entry).where()} == {"vd", "gp"}

    after = read_report(out)
    assert after["schema"] == REPORT_SCHEMA
    # The kill came between the last report and these records.
    before["findings"][0]["gp_status"] = "pending"
    assert set(before.pop("fuzzing")[0]) <= set(after["fuzzing"][0])
    assert keeps(after, before)


def test_its_page_opens(out):
    with open_run(out) as reader:
        assert "Take longer duplicates" in render(reader.view())


def test_its_open_workflows_are_still_known(out):
    query = "SELECT name FROM workflow_status WHERE status = 'PENDING'"
    with closing(sqlite3.connect(out / "state/workflows.sqlite")) as connection:
        names = {name for (name,) in connection.execute(query)}
    assert names == {"blame", "fuzz", "intake", "submit"}
    assert names <= set(STAGES)


@pytest.mark.slow
def test_it_resumes_and_nothing_is_sent_twice(out, stored_kit):
    done, report = stored_kit.run(options=["--stop-after", "2", "--jobs", "1", "--time", "20m"])
    assert (done.returncode, report["status"]) == (0, "finished")
    assert "resuming a run" in done.stderr
    subjects = {
        f["id"]: stored_kit.repo.git("log", "-1", "--format=%s", f["commit"])
        for f in report["findings"]
        if f["vd_status"] == f["gp_status"] == "accepted"
    }
    assert subjects == {"dafefa30": "Take longer duplicates", "e533c6a0": "Take longer copies"}
    assert len({verdict["id"] for verdict in read_verdicts(out / "judge.log")}) == 4


def test_a_newer_report_is_refused_and_left_alone(out, tmp_path):
    (out / "report.json").write_text(json.dumps({"schema": REPORT_SCHEMA + 1}))
    before = snapshot(out)
    for opening in (claim(out, tmp_path / "challenge"), open_run(out)):
        with pytest.raises(BadInput, match=r"report\.json was written by a newer release"), opening:
            pass
    assert snapshot(out) == before


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 1', '{"schema": null}'])
def test_a_damaged_report_does_not_stop_a_resume(out, tmp_path, text):
    (out / "report.json").write_text(text)
    with claim(out, tmp_path / "challenge") as folder:
        assert folder.root == out


def test_a_record_that_this_release_cannot_read_is_named(out):
    change = "UPDATE submissions SET body = replace(body, '\"pending\"', '\"appealed\"')"
    execute(out / "state/records.sqlite", change)
    with (
        closing(Store.in_folder(out / "state")) as store,
        store.read() as records,
        pytest.raises(BadInput, match=r"newer release of crs \(submissions\.state"),
    ):
        records.submissions.where()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("database", "change"),
    [
        ("records", "UPDATE alembic_version SET version_num = '9999'"),
        ("workflows", "UPDATE workflow_status SET name = 'a later stage' WHERE name = 'blame'"),
    ],
    ids=["tables", "stages"],
)
def test_a_newer_database_is_refused(out, stored_kit, database, change):
    execute(out / f"state/{database}.sqlite", change)
    before = read_report(out)
    done, report = stored_kit.run(options=["--jobs", "1"])
    assert (done.returncode, report) == (2, before)
    assert "written by a newer release of crs" in done.stderr
