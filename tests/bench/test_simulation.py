"""The simulated cluster, in a run short enough to check each figure."""

from dataclasses import replace

from bench.simulation import cluster
from bench.simulation.__main__ import report
from bench.simulation.work import Activity, Assumptions

SHORT = Assumptions(run=1200, build=50, tests=20, ranking=5, bugs=2, deepest_bug=20_000)


def simulated(assumed=SHORT):
    made = cluster.Cluster(assumed)
    made.run()
    return made


def test_every_core_is_accounted_for_and_each_bug_is_patched():
    run = simulated()
    assert run.core_seconds.total() == 192 * 1200
    assert run.core_seconds[cluster.IDLE_AT_FIRST] == 191 * 50 - 5
    assert run.core_seconds[cluster.IDLE_IN_SEARCH] < 0.01 * 192 * 1200
    assert run.search_ended == 1200 - (30 + 4 * 50)
    assert [spent[Activity.FULL_BUILD] for spent in run.finding_seconds.values()] == [150, 150]
    assert len(run.work.combination.patches) == 2
    assert "never" not in report(run)


def test_no_patch_is_sent_before_the_verdict_on_its_discovery():
    run = simulated(replace(SHORT, server_builds=100))
    assert sorted(run.work.submissions) == ["vd:0", "vd:1"]
    assert report(run).count("never") == 2


def test_it_follows_the_products_policy(monkeypatch):
    monkeypatch.setattr("crs.scheduler.decide.next_harness", lambda *_: None)
    run = simulated()
    assert not run.core_seconds[Activity.FUZZING]
    assert not run.work.findings
