"""Workflows that another release or worker stored, in SQLite and in PostgreSQL."""

import threading

import pytest
import sqlalchemy as sa
from dbos import DBOS

from crs.errors import BadInput
from crs.scheduler.snapshot import Workflow
from crs.scheduler.stages import QUEUES, Stage
from crs.scheduler.workflow_migration import refuse_newer_workflows
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.scheduler.workflows import launched
from tests.kit import wait_for
from tests.scheduler.cluster.local_cluster import open_folder, running_postgres


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/workflows.sqlite"
        return
    with open_folder() as folder, running_postgres(folder / "postgres") as database:
        yield database.url.replace("postgresql:", "postgresql+psycopg:")


def store_workflows(url, version, *workflows):
    """As a release of that version would, with DBOS's default pickles."""
    config = {"name": "crs", "system_database_url": url, "application_version": version}
    DBOS(config={**config, "console_log_level": "CRITICAL"})
    try:
        DBOS.listen_queues([])
        DBOS.launch()
        for name, queue in workflows:
            DBOS.register_queue(queue)
            options = {"workflow_name": name, "queue_name": queue, "app_version": version}
            DBOS.enqueue_workflow_with_options(options, "old")
    finally:
        DBOS.destroy(destroy_registry=True)


def check(url):
    refuse_newer_workflows(sa.create_engine(url, poolclass=sa.NullPool))


def test_old_workflows_are_deleted_and_never_run(url, monkeypatch):
    monkeypatch.setattr("crs.scheduler.workflow_migration._BATCH", 1)
    check(url)
    store_workflows(url, "1", ("submit", "submit"), ("write a patch", "author"))
    check(url)
    sent = []
    with launched({Stage.SUBMIT: {"send": sent.append}}, threading.Event(), url, 1) as executor:
        tracker = WorkflowTracker(executor)
        assert not tracker.collect().active
        tracker.start([Workflow("vd:1", Stage.SUBMIT, ("new",))])
        wait_for(lambda: not tracker.collect().active)
        assert [(w.name, w.app_version) for w in DBOS.list_workflows()] == [("submit", "2")]
        assert {queue.name for queue in DBOS.list_queues()} == set(QUEUES)
    assert sent == ["new"]
    check(url)


@pytest.mark.parametrize(("version", "name"), [("3", "blame"), ("2", "a later stage")])
def test_a_newer_releases_are_refused(url, version, name):
    store_workflows(url, version, (name, "blame"))
    with pytest.raises(BadInput, match="newer release"):
        check(url)


def test_this_releases_are_kept_and_a_dead_workers_are_taken_over(url):
    began, release, ran = threading.Event(), threading.Event(), []
    stuck = {Stage.BLAME: {"first": ran.append, "second": lambda _: began.set() or release.wait()}}
    try:
        with launched(stuck, threading.Event(), url, 1, name="dead") as executor:
            WorkflowTracker(executor).start([Workflow("finding:a", Stage.BLAME, ("a",), 5)])
            assert began.wait(60)
        steps = {Stage.BLAME: {"first": ran.append, "second": lambda key: ran.append(key.upper())}}
        with launched(steps, threading.Event(), url, 1, name="next") as executor:
            tracker = WorkflowTracker(executor, patient=True)
            assert list(tracker.collect().active) == ["finding:a"]
            tracker.take_over(["dead"])
            wait_for(lambda: "finding:a" in tracker.collect().finished_ago)
    finally:
        release.set()
    assert ran == ["a", "A"]
