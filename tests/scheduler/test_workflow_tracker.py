"""How workflows end, on a real DBOS."""

import threading

import pytest

from crs import cancellation
from crs.cancellation import Cancellation
from crs.errors import BadInput, BrokenEnvironment, Stopped
from crs.scheduler.snapshot import Workflow
from crs.scheduler.stages import Stage
from crs.scheduler.workflow_tracker import WorkflowTracker
from crs.scheduler.workflows import launched
from tests.kit import wait_for

ERRORS = {
    "input": BadInput("no file b\udcff"),
    "machine": OSError(28, "full"),
    "bug": KeyError("k"),
    "stopped": Stopped(),
}
RELEASE, SEEN = threading.Event(), []


def step(key):
    if key in ERRORS:
        raise ERRORS[key]
    SEEN.append(cancellation.current())
    assert RELEASE.wait(60)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('workflows')}/workflows.sqlite"
    steps = {stage: {"step": step} for stage in Stage}
    with Cancellation().active() as cancel, launched(steps, threading.Event(), url, 1) as executor:
        yield executor, cancel


def finish(tracker, stage, key, times=1):
    for _ in range(times):
        tracker.start([Workflow("subject", stage, (key,))])
        wait_for(lambda: not tracker.collect().active)
    return tracker.collect()


def test_two_schedulers_start_one_workflow_and_it_sees_the_runs_cancellation(launch):
    executor, cancel = launch
    trackers = [WorkflowTracker(executor), WorkflowTracker(executor)]
    for tracker in trackers:
        tracker.start([Workflow("vd:1", Stage.SUBMIT, ("wait",))])
    assert WorkflowTracker(executor).collect().active["vd:1"].args == ("wait",)
    RELEASE.set()
    wait_for(lambda: all("vd:1" in tracker.collect().finished_ago for tracker in trackers))
    assert [cancel] == SEEN


def test_a_stopped_workflow_has_neither_finished_nor_failed(launch):
    states = finish(WorkflowTracker(launch[0]), Stage.BLAME, "stopped", times=3)
    assert (states.finished_ago, states.abandoned) == ({}, {})


def test_a_finding_is_given_up_after_three_failures(launch):
    tracker = WorkflowTracker(launch[0])
    assert not finish(tracker, Stage.BLAME, "bug", times=2).abandoned
    abandoned = finish(tracker, Stage.BLAME, "bug").abandoned
    assert abandoned == {"subject": "blame failed 3 times: KeyError('k')"}


def test_a_vital_stage_ends_the_run(launch):
    with pytest.raises(BadInput, match=r"^no file b\\udcff$"):
        finish(WorkflowTracker(launch[0]), Stage.BUILD, "input")
    with pytest.raises(BrokenEnvironment, match=r"fuzz keeps failing: OSError\(28, 'full'\)"):
        finish(WorkflowTracker(launch[0]), Stage.FUZZ, "machine", times=3)


def test_a_cluster_outwaits_the_machine_and_not_a_bug(launch):
    tracker = WorkflowTracker(launch[0], patient=True)
    assert not finish(tracker, Stage.BLAME, "machine", times=3).abandoned
    assert finish(tracker, Stage.BLAME, "bug").abandoned
