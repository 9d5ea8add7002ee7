"""A run that release 0.1.0 left behind when it was killed. Every later release must finish it.

`stored_run/` is never made again. Its databases are SQL dumps, and its corpus is cut to four files.
One bug has an accepted discovery and a patch that awaits its verdict; the other is being blamed.
"""

import json
from contextlib import closing
from pathlib import Path

import pytest

from crs.domain import SubmissionState
from crs.errors import BadInput
from crs.judge.records import ReceivedSubmission
from crs.report.page import render
from crs.report.run_reader import open_run
from crs.report.writer import ReportWriter
from crs.store.format_version import REPORT_SCHEMA
from crs.store.output_folder import claim
from crs.store.records import Store
from tests.kit import read_report, read_verdicts, snapshot
from tests.store.stored import (
    RESUME,
    accepted_subjects,
    column,
    execute,
    keeps,
    restore_challenge,
    restore_run,
)

STORED = Path(__file__).with_name("stored_run")


@pytest.fixture
def out(tmp_path):
    return restore_run(STORED / "out", tmp_path / "out")


@pytest.fixture
def stored_kit(kit):
    return restore_challenge(kit)


def test_every_record_opens_and_the_report_keeps_its_keys(out):
    before = read_report(out)
    with closing(Store.in_folder(out / "state")) as store:
        with store.read() as records:
            run, triage = records.run.require(), records.commit_ranking.require()
            states = {line.kind: line.state for line in records.submissions.where()}
            inputs = [store.blobs.get(item.pov.blob) for item in records.inputs.where()]
        ReportWriter(store, out).write(run)
    assert states == {"vd": SubmissionState.ACCEPTED, "gp": SubmissionState.PENDING}
    assert (len(triage.commits), len(inputs)) == (3, 15)
    with closing(Store.in_folder(out / "state/judge")) as store, store.read() as records:
        assert {entry.kind for entry in records.verdicts(ReceivedSubmission).where()} == {
            "vd",
            "gp",
        }

    after = read_report(out)
    assert after["schema"] == REPORT_SCHEMA
    # The kill came between the last report and these records.
    before["findings"][0]["gp_status"] = "pending"
    assert set(before.pop("fuzzing")[0]) <= set(after["fuzzing"][0])
    assert keeps(after, before)


def test_its_page_opens(out):
    with open_run(out) as reader:
        assert "Take longer duplicates" in render(reader.view())


def test_it_has_open_workflows(out):
    query = "SELECT name FROM workflow_status WHERE status = 'PENDING'"
    names = set(column(out / "state/workflows.sqlite", query))
    assert names == {"blame", "fuzz", "intake", "submit"}


@pytest.mark.slow
def test_it_resumes_and_nothing_is_sent_twice(out, stored_kit):
    done, report = stored_kit.run(options=RESUME)
    assert (done.returncode, report["status"]) == (0, "finished")
    assert "resuming a run" in done.stderr
    subjects = accepted_subjects(stored_kit, report)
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
        (
            "workflows",
            "UPDATE workflow_status SET application_version = '9999' WHERE name = 'blame'",
        ),
    ],
    ids=["tables", "stages"],
)
def test_a_newer_database_is_refused(out, stored_kit, database, change):
    execute(out / f"state/{database}.sqlite", change)
    before = read_report(out)
    done, report = stored_kit.run(options=["--jobs", "1"])
    assert (done.returncode, report) == (2, before)
    assert "written by a newer release of crs" in done.stderr
