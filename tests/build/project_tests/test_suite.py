"""Whole suites in the local sandbox."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from crs import cancellation, process
from crs.build.project_tests import Suite, SuiteVerdict, UnusableSuite, baseline, cpu_load
from crs.build.project_tests.cache import ResultCache
from crs.build.project_tests.run import TimeLimits
from crs.domain import HEAD, BuildSpec, Patch
from crs.errors import Stopped
from tests.build.journal import journal
from tests.kit import wait_for

# The compiler's cache is the one folder that outlasts a workspace.
START = """\
#!/bin/bash
echo >>/crs/ccache/runs; run=$(wc -l </crs/ccache/runs); state=$(</src/lib/state)
check() { if (($2)); then echo "ok - $1"; else echo "not ok - $1"; failed=2; fi; }
"""


def with_scripts(kit, tests, **settings):
    """The tests see `state`, which is 0 until a patch changes it."""
    kit.repo.commit({"state": "0\n"})
    kit.write("container_scripts/cp_build", "#!/bin/sh\ninstall /bin/true /out/harness\n")
    kit.write("container_scripts/cp_tests", f"{START}{tests}\nexit ${{failed:-$?}}\n")
    return kit.builds(**settings)


def patch(state):
    diff = f"--- a/state\n+++ b/state\n@@ -1 +1 @@\n-0\n+{state}\n"
    return BuildSpec(patches=(Patch(source="lib", diff=diff),))


def runs(builds):
    return len((builds.config.ccache / "runs").read_text())


class Core:
    def __init__(self):
        self.free = False
        self.times_freed = 0

    @contextmanager
    def idle(self):
        assert not self.free
        self.free, self.times_freed = True, self.times_freed + 1
        try:
            yield
        finally:
            self.free = False


def test_a_test_that_fails_with_no_patch_is_not_held_against_one(kit):
    with with_scripts(
        kit, "check steady 'state != 2'; check privileged 0; check other 1"
    ) as builds:
        suite = Suite(builds)
        assert "1 failed with no patch: privileged" in suite.baseline().summary
        assert suite.judge(patch(1)).statement == (
            "passes the 2 of the challenge's tests that pass without it; 1 fails as it does "
            "without it; any that the suite leaves out after a failure did not run"
        )
        assert runs(builds) == 2
        verdict = suite.judge(patch(2))
        assert (verdict.ok, "(failed: steady)" in verdict.reason) == (False, True)


def test_each_spec_s_suite_runs_once_among_threads_and_restarts(kit):
    statement = "lets the challenge's test script end without error, though that names no test"
    passes = SuiteVerdict(ok=True, statement=statement)
    with with_scripts(kit, "wait") as builds, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: Suite(builds).judge(patch(1)), range(3))) == [passes] * 3
    built = journal(kit)
    with kit.builds() as builds:
        assert [Suite(builds).judge(spec) for spec in (patch(1), HEAD)] == [passes] * 2
        assert (runs(builds), journal(kit)) == (2, built)


def test_an_unusable_baseline_lasts_until_a_restart(kit):
    with with_scripts(kit, "echo no library; ((run > 2))") as builds:
        for _ in range(2):
            with pytest.raises(UnusableSuite, match=r"exited with code 1\nno library"):
                Suite(builds).judge(patch(1))
    with kit.builds() as builds:
        assert (Suite(builds).baseline().usable, runs(builds)) == (True, 3)


@pytest.mark.parametrize(
    ("failing_runs", "ok", "total"),
    [("2", True, 4), ("2|3", False, 4), ("2|4", False, 5), ("2|3|4", True, 5)],
)
def test_a_failure_stands_unless_it_is_rare_or_happens_with_no_patch(kit, failing_runs, ok, total):
    tests = f"[[ $run =~ {failing_runs} ]]; check unsteady $?; check other 1"
    with with_scripts(kit, tests) as builds:
        verdict = Suite(builds).judge(patch(1))
        assert (verdict.ok, runs(builds)) == (ok, total)
    assert ("unsteady passed in only some of 3 runs" in verdict.statement) == ok


def test_a_suite_that_ends_early_is_refused_though_it_exits_with_0(kit):
    with with_scripts(kit, "check first 1; ((state)) || printf 'ok - last'") as builds:
        assert "(did not run: last)" in Suite(builds).judge(patch(1)).reason


def test_results_in_the_middle_of_a_long_log_are_kept(kit):
    noise = f"head -c {process.OUTPUT_LIMIT} /dev/zero; echo"
    with with_scripts(kit, f"{noise}; check middle 1; {noise}") as builds:
        assert list(Suite(builds).baseline().run.results.passed) == ["middle"]


def test_make_goes_on_past_a_failure(kit):
    rules = "all: a b\na:\n\t@echo FAIL: a; false\nb:\n\t@grep -q 0 lib/state && echo PASS: b\n"
    kit.write("src/tests.mk", rules)
    with with_scripts(kit, "make -C /src -f tests.mk") as builds:
        assert "(did not run: b)" in Suite(builds).judge(patch(1)).reason


def test_ctest_names_the_test_that_broke(kit):
    tests = "add_test(known false)\nadd_test(steady grep 0 /src/lib/state)\n"
    kit.write("src/t/CTestTestfile.cmake", tests)
    with with_scripts(kit, "ctest --test-dir /src/t") as builds:
        assert "(failed: steady)" in Suite(builds).judge(patch(1)).reason


def test_maven_goes_on_once_it_is_seen_to_fail_and_old_reports_are_left_out(kit):
    report = Path(__file__).with_name("logs") / "TEST-p.MixedTest.xml"
    kit.write("src/report.xml", report.read_text())
    kit.write("src/old/surefire-reports/TEST-Old.xml", '<testcase name="old"/>')
    kit.describe(language="java")
    tests = """
        install -D /src/report.xml /work/a/surefire-reports/TEST-p.MixedTest.xml
        [[ $MAVEN_OPTS = *failure.ignore=true* ]] || exit 1
        echo "Tests run: 1, Failures: $state, Errors: 0, Skipped: 0, Time elapsed: 0 s - in Later"
    """
    with with_scripts(kit, tests) as builds:
        assert set(Suite(builds).baseline().run.results.passed) == {"p.MixedTest.good", "Later"}
        assert "(failed: Later)" in Suite(builds).judge(patch(1)).reason


def test_a_hang_is_ended_by_what_was_measured_and_tried_again_after_a_restart(kit, monkeypatch):
    limits = TimeLimits(wall=600, total=600, silence=0.3)
    with with_scripts(kit, "((run != 2)) || sleep 600") as builds, monkeypatch.context() as patched:
        patched.setattr(baseline.Baseline, "limits", limits)
        assert all("timed out" in Suite(builds).judge(patch(1)).reason for _ in range(2))
    with kit.builds() as builds:
        assert Suite(builds).judge(patch(1)).ok


def test_a_slow_suite_needs_no_setting():
    slow = baseline.Baseline(run=baseline.SuiteRun(seconds=1200, silence=1200))
    assert min(baseline.FIRST_LIMITS.silence, slow.limits.total, slow.limits.silence) > 1200


def test_the_user_s_limit_holds(kit):
    with with_scripts(kit, "sleep 600", tests_timeout=0.3) as builds:
        assert "timed out" in Suite(builds).baseline().summary
        assert runs(builds) == 1


def test_a_waiting_suite_frees_its_core_and_gets_more_jobs_until_they_break_it(kit):
    tests = """
        ((run > 1)) || until [ -e /crs/ccache/enough ]; do sleep 1; done
        echo "$NPROC_VAL ${HARNESS_OPTIONS-none}" >>/crs/ccache/jobs
        check port 'state != 2 || NPROC_VAL == 2'
    """
    core = Core()
    with with_scripts(kit, tests) as builds, ThreadPoolExecutor(1) as pool:
        suite = Suite(builds, core.idle)
        first = pool.submit(suite.baseline)
        try:
            wait_for(lambda: core.free)
        finally:
            (builds.config.ccache / "enough").touch()
        # However loaded this machine was, the rest sees a suite that only waits.
        waiting = first.result().replace(run=first.result().run.replace(cpu_share=0))
        ResultCache(builds.challenge.scratch / "suite").put(builds.key(HEAD), waiting, lasting=True)
        freed = core.times_freed
        assert all(suite.judge(patch(state)).ok for state in (1, 2, 3))
        jobs = (builds.config.ccache / "jobs").read_text().splitlines()
    assert jobs == ["2 none", "8 j8", "8 j8", "2 none", "2 none"]
    assert (core.free, core.times_freed - freed) == (False, 4)


def test_a_busy_suite_keeps_its_core(kit, monkeypatch):
    monkeypatch.setattr(cpu_load, "_WINDOW", 1)
    core = Core()
    tests = "until [[ -s /work/.crs-load && $(</work/.crs-load) = [2-9]* ]]; do :; done"
    with with_scripts(kit, tests) as builds:
        assert (Suite(builds, core.idle).baseline().waits, core.times_freed) == (False, 0)


@pytest.mark.parametrize(
    ("sample", "share", "starved"),
    [("20 0 100\n", 0.1, 0), ("20 20 200\n", 1, 8), ("20 0", 1, 0), ("0 0 0\n", 1, 0)],
)
def test_a_suite_that_is_kept_from_a_core_is_not_waiting(tmp_path, sample, share, starved):
    (tmp_path / "work").mkdir()
    watched = cpu_load.CpuLoad(tmp_path)
    (tmp_path / "work" / ".crs-load").write_text(sample)
    watched.update(10)
    assert (watched.share(10), watched.starved) == pytest.approx((share, starved))
    assert watched.waiting == (share < 1)


def test_another_process_s_run_is_waited_for_until_the_program_halts(tmp_path):
    fork = multiprocessing.get_context("fork")
    started, finish, core = fork.Event(), fork.Event(), Core()

    def theirs():
        started.set()
        finish.wait(60)
        return SuiteVerdict(ok=True), True

    def ask(make=None, idle=nullcontext):
        return ResultCache(tmp_path).once("key", SuiteVerdict, make, idle)

    other = fork.Process(target=ask, args=(theirs,))
    other.start()
    started.wait(60)
    cancellation.current().set()
    with pytest.raises(Stopped):
        ask()
    cancellation.current().clear()
    threading.Thread(target=lambda: wait_for(lambda: core.free) and finish.set()).start()
    assert (ask(idle=core.idle).ok, core.times_freed) == (True, 1)
    other.join()
