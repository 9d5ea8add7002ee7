"""What counts against a patch, and how many runs it takes to tell."""

import pytest

from crs.build.project_tests.baseline import Baseline
from crs.build.project_tests.results import SuiteResults
from crs.build.project_tests.run import SuiteRun
from crs.build.project_tests.verdict import EXIT_CODE, PatchRuns, regressions

STATUS = {"+": "passed", "-": "failed", "~": "skipped"}


def run(text, code=None, **fields):
    """`+a` passed, `-a` failed, `~a` was skipped, and `a/x` is a subtest of `a`."""
    results = SuiteResults()
    for word in text.split():
        within, _, name = word[1:].rpartition("/")
        results.add(name, STATUS[word[0]], within=within)
    code = bool(results.failed) if code is None else code
    return SuiteRun(results=results, code=code, how=f"exited with code {code:d}", **fields)


@pytest.mark.parametrize(
    ("before", "after", "worse"),
    [
        ("+a -b", "-b +a", {}),
        ("+a -b", "+a +b", {}),
        ("+a -b", "-a +b", {"a": "failed"}),
        ("+a +b", "+a ~b", {"b": "skipped"}),
        ("+a -b +c", "+a -b", {"c": "did not run"}),
        ("+a +a -b", "+a -b", {"a": "did not run"}),
        ("+a +a -a", "+a -a -a", {"a": "failed"}),
        ("+a -b", "+a -b -new", {"new": "failed"}),
        ("+a -b ~c", "+a -b -c", {"c": "failed"}),
        ("+port1 -tmp1", "+port2 -tmp2", {}),
        ("+a -tmp.Xq3vbn -0x7fa", "+a -tmp.k8Lmzz -0x5bc", {}),
        ("+a -root", "+a -sum", {"sum": "failed"}),
        ("+a +b", "+a +other", {"b": "did not run"}),
        ("+a -b +b/x -b/y", "+a +b", {}),
        ("+a -b +b/x -b/y", "+a -b -b/x -b/y", {"b > x": "failed"}),
        ("+a -b +b/x -b/y", "+a -b", {"b > x": "did not run"}),
        ("+a +c -b", "+a -b +b/x", {"c": "did not run"}),
    ],
)
def test_a_patch_is_judged_by_what_changes(before, after, worse):
    assert regressions(run(before), run(after)) == worse


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        (run("+a"), run("+a", 2), True),
        (run("+a -b", 2), run("+a -b", 139), True),
        (run("+a -b -c", 2), run("+a +b -c", 1), False),
        (run("+a -b", 2), run("+a +b", 139), True),
        (run("+a -b", 1), run("+a +b", 2), True),
    ],
)
def test_a_new_exit_code_counts(before, after, counts):
    assert (EXIT_CODE in regressions(before, after)) == counts


@pytest.mark.parametrize(
    ("runs", "flaky", "ok"),
    [
        (["+a +b"], "", True),
        (["-a +b", "-a +b"], "", False),
        (["-a +b", "+a +b", "-a +b"], "", False),
        (["-a +b", "+a +b", "+a +b"], "", True),
        (["-a +b", "+a -b", "+a +b"], "", True),
        (["-a +b", "+a +b"], "a", True),
        (["-a +b", "-a +b", "-a +b"], "a", False),
    ],
)
def test_it_is_decided_by_the_last_of_these_runs_and_no_sooner(runs, flaky, ok):
    trials = PatchRuns(run("+a +b"), flaky)
    for text in runs[:-1]:
        trials.add(run(text))
        assert (trials.cleared, trials.broken) == (False, [])
    trials.add(run(runs[-1]))
    assert (trials.cleared, trials.broken) == (ok, [] if ok else ["a"])


@pytest.mark.parametrize(
    ("runs", "said"),
    [
        (["+a +b -x", "+a +b -y"], "(failed: y)"),
        (["-a +b", "+a +b", "+a -b"], "the tests exited with code 1"),
    ],
    ids=["its name varies", "it has no name, beside flaky tests"],
)
def test_a_failure_in_every_run_is_refused(runs, said):
    trials = PatchRuns(run("+a +b"))
    for text in runs:
        assert not trials.broken
        trials.add(run(text, 1))
        assert not trials.cleared
    assert said in trials.refusal().reason


def test_a_failure_under_a_temporary_path_is_the_same_under_another():
    before, after = (SuiteResults(failed={f"/tmp/{word}/out differs": 1}) for word in ("qx", "zv"))
    assert not regressions(SuiteRun(results=before, code=1), SuiteRun(results=after, code=1))


@pytest.mark.parametrize(("text", "ok"), [("+a +blue", True), ("+a", False)])
def test_a_pass_that_is_renamed_with_no_patch_too_may_take_any_name(text, ok):
    trials = PatchRuns(run("+a +red"))
    trials.add(run(text))
    assert not trials.cleared
    trials.flaky.update(regressions(run("+a +red"), run("+a +green")))
    assert trials.cleared == ok


@pytest.mark.parametrize(
    ("baseline", "usable", "said"),
    [
        (run(""), True, "passed in 0.0 s"),
        (run("+a -b ~c"), True, "1 passed in 0.0 s; 1 skipped; 1 failed with no patch: b"),
        (run("", 2), False, "name no test that failed: they exited with code 2"),
        (run("+a", 2), False, "name no test that failed"),
        (run("-a +a/x"), False, "none passes: a"),
        (run("~a"), False, "every test is skipped"),
    ],
)
def test_which_baselines_are_usable(baseline, usable, said):
    assert Baseline(run=baseline).usable == usable
    assert said in Baseline(run=baseline).summary
