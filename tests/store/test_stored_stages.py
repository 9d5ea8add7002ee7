"""Runs that commit 967cc1c stored, killed at each stage or finished. Each must open and finish.

`stored_runs/` holds two runs of that commit's `crs run --stop-after 2 --jobs 1` on the history of
`stored_run/`, and is never made again. One run had no model. The other, `model_*`, had a LiteLLM
proxy with a scripted provider, and `CRS_PATCH_MAKERS=model`. At each moment in `OPEN` the process
was stopped with SIGSTOP and its output folder copied, which leaves what `kill -9` would.

The databases are SQL dumps, and each corpus is cut to four files. Left out are `scratch/`,
`state/reserve`, `report.html` and `report.sarif`, which a run makes anew.
"""

from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from crs.judge.records import ReceivedSubmission
from crs.report.coverage_timeline import TIMELINE
from crs.report.finding_details import (
    CHALLENGE_INFO,
    FINDING_DETAILS,
)
from crs.report.suspect_coverage import SUSPECT_COVERAGE
from crs.report.writer import ReportWriter
from crs.store.records import Store
from tests.kit import GUARD, crs, read_report, read_verdicts
from tests.llm_rig import call
from tests.store.stored import (
    GUILTY_SUBJECTS,
    RESUME,
    accepted_subjects,
    column,
    keeps,
    restore_challenge,
    restore_run,
)

STORED = Path(__file__).with_name("stored_runs")

# These are the names in the dumps, whatever a later release calls the workflows and the facts.
WORKFLOWS = [
    *("build", "triage", "fuzz", "intake", "blame", "patch", "review", "combine", "submit"),
    *("read commits", "write seeds", "write inputs", "write a patch"),
]
OPEN = {
    "building": {"build", "triage"},
    "blaming": {"fuzz", "blame"},
    "patching": {"fuzz", "blame", "patch", "submit"},
    "reviewing": {"fuzz", "patch", "review", "submit"},
    "combining": {"combine", "submit"},
    "finished": set(),
    "model_reading": {"fuzz", "intake", "read commits", "write seeds"},
    "model_hunting": {"fuzz", "blame", "write seeds", "write inputs"},
    "model_patching": {"intake", "write a patch"},
    "model_finished": set(),
}
FACTS = {
    "allowance": lambda records, _: records.budget_limit,
    "combination": lambda records, _: records.combination,
    "errands": lambda records, _: records.llm_tasks,
    "exhibit": lambda records, finding: records.slot(FINDING_DETAILS.of(finding)),
    "opinions": lambda records, _: records.assessments,
    "reach": lambda records, commit: records.corpus_coverage(commit),
    "run": lambda records, _: records.run,
    "setup": lambda records, _: records.slot(CHALLENGE_INFO),
    "timeline": lambda records, _: records.slot(TIMELINE),
    "triage": lambda records, _: records.commit_ranking,
    "visits": lambda records, _: records.slot(SUSPECT_COVERAGE),
}
TABLES = {name: name for name in ("inputs", "findings", "submissions", "fuzz_stats")}
TABLES["exchanges"] = "llm_calls"
QUICK_TO_RESUME = ("combining", "model_finished")
RECORDS, JUDGE = "state/records.sqlite", "state/judge/records.sqlite"


@pytest.fixture
def out(name, tmp_path):
    return restore_run(STORED / name, tmp_path / "out")


def ids(database, table):
    return column(database, f"SELECT id FROM {table}")


def workflows(out, condition):
    query = f"SELECT name FROM workflow_status WHERE {condition}"
    return set(column(out / "state/workflows.sqlite", query))


def key_paths(value):
    """The way to each key of a JSON value, with all the items of a list taken as one."""
    if isinstance(value, dict):
        return {(key, *rest) for key in value for rest in {(), *key_paths(value[key])}}
    return set().union(*map(key_paths, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("name", OPEN)
def test_it_was_stopped_where_it_says(name, out):
    assert workflows(out, "status IN ('PENDING', 'ENQUEUED')") == OPEN[name]
    assert read_report(out)["status"] == ("running" if OPEN[name] else "finished")


def test_together_they_hold_every_workflow_and_fact(tmp_path):
    assert {folder.name for folder in STORED.iterdir()} == set(OPEN)
    assert set().union(*OPEN.values()) == set(WORKFLOWS)
    outs = [restore_run(STORED / name, tmp_path / name) for name in ("finished", "model_finished")]
    facts = {key.partition(":")[0] for out in outs for key in ids(out / RECORDS, "facts")}
    assert facts == set(FACTS)


@pytest.mark.parametrize("name", ["blaming", "model_hunting"])
def test_it_was_stopped_between_two_steps(out):
    one_step = "SELECT workflow_uuid FROM operation_outputs GROUP BY 1 HAVING count(*) = 1"
    assert workflows(out, f"status = 'PENDING' AND workflow_uuid IN ({one_step})") == {"blame"}


@pytest.mark.parametrize("name", OPEN)
def test_every_record_opens(out):
    rows = {new: len(ids(out / RECORDS, old)) for old, new in TABLES.items()}
    facts, verdicts = ids(out / RECORDS, "facts"), ids(out / JUDGE, "verdicts")
    with closing(Store.in_folder(out / "state")) as store, store.read() as records:
        assert {table: len(getattr(records, table).where()) for table in rows} == rows
        for name, _, item in (key.partition(":") for key in facts):
            assert FACTS[name](records, item).get()
        assert all(store.blobs.get(item.pov.blob) for item in records.inputs.where())
    with closing(Store.in_folder(out / "state/judge")) as store, store.read() as records:
        assert len(records.verdicts(ReceivedSubmission).where()) == len(verdicts)


@pytest.mark.parametrize("name", OPEN)
def test_a_rewritten_report_keeps_its_keys(name, out):
    before = read_report(out)
    (out / "report.json").unlink()
    with closing(Store.in_folder(out / "state")) as store:
        with store.read() as records:
            run = records.run.require()
        ReportWriter(store, out).write(run)
    after = read_report(out)
    assert key_paths(before) <= key_paths(after)
    # The report of a killed run is a little older than its records, so its values may differ.
    assert OPEN[name] or keeps(after, before)


@pytest.mark.parametrize("name", OPEN)
def test_its_page_renders(out, tmp_path):
    findings = ids(out / RECORDS, "findings")
    done = crs("report", out, "--html", tmp_path / "page", "--sarif", tmp_path / "sarif")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "page").read_text()
    assert all(words in page for words in ("Test CP", *findings))


def resume(kit, out, env=None):
    """Run the same command again, check how the run ends, and return its report."""
    findings, log = ids(out / RECORDS, "findings"), (out / "judge.log").read_text()
    done, report = restore_challenge(kit).run(options=RESUME, env=env)
    assert (done.returncode, report["status"]) == (0, "finished"), done.stderr
    assert "resuming a run" in done.stderr

    subjects = accepted_subjects(kit, report)
    assert sorted(subjects.values()) == sorted(GUILTY_SUBJECTS), done.stderr
    assert set(findings) <= set(subjects) == {finding["id"] for finding in report["findings"]}

    assert (out / "judge.log").read_text().startswith(log)
    verdicts = [line for line in read_verdicts(out / "judge.log") if line["event"] in ("vd", "gp")]
    assert Counter((line["kind"], line["commit"], line["status"]) for line in verdicts) == {
        (kind, finding["commit"], "accepted"): 1
        for finding in report["findings"]
        for kind in ("vd", "gp")
    }
    assert not workflows(out, "status != 'SUCCESS' OR serialization != 'portable_json'"), (
        done.stderr
    )
    return report


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n in QUICK_TO_RESUME else pytest.mark.slow) for n in OPEN],
)
def test_it_finishes_without_a_model_and_nothing_is_sent_twice(kit, out):
    resume(kit, out)


def add_the_guard(request):
    name = "dupe" if "Take longer duplicates" in request["messages"][1]["content"] else "copy"
    line = "    buffer = malloc(8);\n"
    edit = {"path": f"lib/{name}.c", "old": line, "new": GUARD + line}
    return call("patch", why="A long input overflows. Refuse it.", edits=[edit])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["model_patching"])
def test_it_finishes_with_a_model(kit, out, llm):
    llm.script = add_the_guard
    spent = read_report(out)["model"]["spent"]
    report = resume(kit, out, {**llm.env, "CRS_PATCH_MAKERS": "model"})
    assert [finding["patch_maker"] for finding in report["findings"]] == ["model", "model"]
    assert {request["model"] for request in llm.requests} == {"patch-model"}
    assert report["model"]["spent"] > spent
