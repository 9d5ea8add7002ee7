"""Each earlier format of the store opens whole in the present one."""

import json
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from crs.domain import BuildVariant, Crash, Finding, FuzzStats, InputState, Pov
from crs.errors import BadInput
from crs.report.run_reader import open_run
from crs.report.writer import ReportWriter, write_triage
from crs.store import schema
from crs.store.database import open_postgres, postgres_url
from crs.store.records import Store
from tests.kit import read_report
from tests.scheduler.cluster.local_cluster import open_folder, running_postgres
from tests.store.stored import execute, restore_run

STORED = Path(__file__).with_name("stored_runs")
POV = Pov(harness="id_1", blob="")
FINDING = Finding(id="f", pov=POV, crash=Crash(tool="", kind=""), sanitizer=None, found_at=0)


def open_old(folder):
    return sa.create_engine(f"sqlite:///{folder}/records.sqlite", poolclass=sa.NullPool)


def insert_into_format(engine, revision, **tables):
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "crs.store:migrations")
        command.upgrade(config, revision)
        for name, rows in tables.items():
            connection.execute(sa.table(name, *map(sa.column, rows[0])).insert(), rows)


def rows_of(engine, *tables):
    with engine.connect() as connection:
        query = "SELECT * FROM {}"
        rows = {name: connection.execute(sa.text(query.format(name))).mappings() for name in tables}
        return {name: sorted(map(dict, rows[name]), key=lambda row: row["id"]) for name in tables}


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_an_early_format_opens_whole(tmp_path, revision):
    row = {"id": "id_1", "body": '{"harness": "id_1", "crashes": 3}'}
    insert_into_format(open_old(tmp_path), revision, fuzz_stats=[row])
    with closing(Store.in_folder(tmp_path)) as store, store.read() as records:
        assert records.fuzz_stats.where() == [FuzzStats(harness="id_1", crashes=3)]
        assert records.llm_calls.where() == []
        assert not records.is_retired("anyone")


BLAMED = {"source": "lib", "commit": "a" * 40, "reason": None}
UNKNOWN = {"source": None, "commit": None, "reason": "unknown"}
TRIED = {"checks": ["applies and builds", "passes the challenge's tests"]}


@pytest.mark.parametrize(
    ("flags", "state"),
    [
        ({"minimised": False}, "new"),
        ({}, "blame due"),
        ({"blame": UNKNOWN, "reliable": False, "repair_due": False}, "unsteady"),
        ({"blame": UNKNOWN, "repair_due": False}, "unsteady"),
        ({"blame": BLAMED, "proved": True}, "patch due"),
        ({"blame": BLAMED, "repair": TRIED, "repair_due": False}, "patch searched"),
        (
            {"blame": BLAMED, "repair": TRIED, "repair_due": False, "model_asked": True},
            "model asked",
        ),
        ({"blame": BLAMED, "repair": TRIED, "model_asked": True}, "repatch due"),
    ],
)
def test_the_flags_of_format_0003_become_a_state(tmp_path, flags, state):
    body = FINDING.model_dump(mode="json", exclude={"state", "proof", "reproduction"})
    body |= {"minimised": True, "reliable": True, "proved": False, "repair_due": True, **flags}
    insert_into_format(open_old(tmp_path), "0003", findings=[{"id": "f", "body": json.dumps(body)}])
    with closing(Store.in_folder(tmp_path)) as store, store.read() as records:
        finding = records.findings["f"]
    assert (finding.state, finding.proved) == (state, body["proved"])
    assert (finding.reproduction is not None) == (state == "unsteady")
    if finding.repair:
        assert [check.name for check in finding.repair.checks] == ["build", "tests"]


def test_the_names_of_format_0004_are_converted(tmp_path):
    stats = {"harness": "id_1", "stretches": 4, "stretches_ended": 3, "sown": True}
    item = {"pov": POV.model_dump(), "bucket": "b", "seen_on": {"flavour": "fuzz"}}
    finding = FINDING.model_dump(mode="json") | {"repair": {"maker": "reversal"}}
    insert_into_format(
        open_old(tmp_path),
        "0004",
        fuzz_stats=[{"id": "id_1", "body": json.dumps(stats)}],
        findings=[{"id": "f", "body": json.dumps(finding)}],
        inputs=[
            {"id": state, "state": state, "body": json.dumps(item | {"state": state})}
            for state in ("placed", "member")
        ],
    )
    with closing(Store.in_folder(tmp_path)) as store, store.read() as records:
        converted = FuzzStats(harness="id_1", rounds=4, rounds_ended=3, seeded=True)
        assert records.fuzz_stats["id_1"] == converted
        assert stats.items() <= converted.model_dump(by_alias=True).items()
        assert records.findings["f"].repair.generator == "reversal"
        for state in (InputState.SAME_STACK, InputState.SAME_BUG):
            (found,) = records.inputs.where(state=state)
            assert (found.state, found.seen_on.variant) == (state, BuildVariant.FUZZ)


@pytest.mark.parametrize("body", ["{", "[]", "{}"])
def test_a_damaged_record_is_named_and_nothing_is_converted(tmp_path, body):
    insert_into_format(open_old(tmp_path), "0004", inputs=[{"id": "i", "body": body}])
    with pytest.raises(BadInput, match="the stored run is damaged"):
        Store.in_folder(tmp_path)
    assert sa.inspect(open_old(tmp_path)).has_table("exchanges")


def test_the_outputs_keep_their_keys_and_values(tmp_path):
    out = restore_run(STORED / "model_finished", tmp_path / "out")
    report, triage = read_report(out), (out / "triage.json").read_text()
    with closing(Store.in_folder(out / "state")) as store:
        with store.read() as records:
            run, ranking = records.run.require(), records.commit_ranking.require()
            assessments = records.assessments.require().by_commit
        ReportWriter(store, out).write(run)
    assessed = [c.replace(assessment=assessments.get(c.sha)) for c in ranking.commits]
    (out / "triage.json").unlink()
    write_triage(ranking.replace(commits=assessed), out)

    assert (out / "triage.json").read_text() == triage
    after = read_report(out)
    added = {"stretches_ended": 0, "yields": {}, "yielding_seconds": 0}
    added["provisional_executions"] = 0
    assert after["fuzzing"] == [stats | added for stats in report["fuzzing"]]
    assert [finding["patch_maker"] for finding in after["findings"]] == ["model", "model"]


def test_an_old_page_has_its_source_and_commits_without_the_challenge(tmp_path):
    out = restore_run(STORED / "finished", tmp_path / "out")
    with open_run(out) as reader:
        view = reader.view()
    details = [finding.details for finding in view.findings]
    assert {each.commit.subject for each in details} == {
        "Take longer duplicates",
        "Take longer copies",
    }
    assert all("    memcpy(buffer, data, size);" in each.site.lines for each in details)
    assert any(suspect.ran for suspect in view.suspects)


def test_a_submission_without_a_time_counts_as_made_at_the_end(tmp_path):
    out = restore_run(STORED / "finished", tmp_path / "out")
    change = "UPDATE submissions SET body = json_remove(body, '$.entered_at') WHERE id LIKE 'gp:%'"
    execute(out / "state/records.sqlite", change)
    with closing(Store.in_folder(out / "state")) as store, store.read() as records:
        end = records.run.require().seconds
        times = {(each.kind, each.entered_at == end) for each in records.submissions.where()}
    assert times == {("vd", False), ("gp", True)}


@pytest.mark.slow
def test_postgresql_is_converted_as_sqlite_is(tmp_path):
    state = restore_run(STORED / "model_finished", tmp_path / "out") / "state"
    tables = ("facts", "inputs", "findings", "submissions", "fuzz_stats")
    old = rows_of(open_old(state), *tables, "exchanges")
    Store.in_folder(state).close()
    with open_folder() as folder, running_postgres(folder / "postgres") as server:
        url = postgres_url(server.url)
        insert_into_format(sa.create_engine(url, poolclass=sa.NullPool), "0003", **old)
        engine = open_postgres(url, connections=1)
        converted = rows_of(engine, *tables, "llm_calls")
        with engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        engine.dispose()
    assert converted == rows_of(open_old(state), *tables, "llm_calls")
