import json

import pytest

from bench import large, large_builds, large_report, large_runs
from bench.errors import BenchError
from bench.large_results import Plain, PovRun, Results, Run, Timed, builds_in
from bench.meter import Usage
from bench.rig import bugs_of

PLAIN = Plain(
    build=Timed(seconds=100, cpu_seconds=99),
    suite=Timed(seconds=40, cpu_seconds=5),
    suite_passed=True,
)
USAGE = Usage(started=0, wall_seconds=10, cpu_seconds=10)


def cell(results, words):
    (found,) = (text for name, text in large_report.rows(results) if words in name)
    return found


def test_a_candidate_is_built_by_hand_from_the_same_new_text(tiny, tmp_path):
    plain = large_builds.PlainTree(tiny, tmp_path / "plain")
    measured = plain.measure()
    assert measured.suite_passed
    assert measured.build.cpu_seconds > 0

    script = tmp_path / "by_hand"
    script.write_text('tail -n 1 "$SRC/tiny/$1" >>/work/seen; $CC -c "$SRC/tiny/$1"')
    result = large_builds.candidates(tiny, tmp_path / "scratch", plain, script)
    assert [each.bug for each in result.candidates if each.by_hand] == ["feature", "old"]
    seen = (tmp_path / "plain/challenge/work/seen").read_text().splitlines()
    assert len(set(seen)) == 3

    script.write_text("echo no such compiler; exit 1")
    source = tiny / "challenge/src/tiny"
    diff = large_builds.unique_fix(source, bugs_of(tiny)[0], "scan.c")
    with pytest.raises(BenchError, match="no such compiler"):
        plain.by_hand(script, large_builds.Patch(source="tiny", diff=diff), "scan.c")


def test_a_run_is_held_to_its_targets(tmp_path):
    lines = [("script", "stock", ""), ("incremental", "fuzz", "")]
    lines += [("script", "stock", "")] * 5 + [("script", "stock", "Makefile differs")]
    (tmp_path / "builds.jsonl").write_text(
        "".join(
            json.dumps(
                {"time": 1100 + n, "how": how, "variant": variant, "reason": reason}
                | {"ok": True, "seconds": 1, "key": "k"}
            )
            + "\n"
            for n, (how, variant, reason) in enumerate(lines)
        )
    )
    verdicts = [
        {"event": "vd", "status": "rejected", "commit": "c2", "time": 1200},
        {"event": "vd", "status": "accepted", "commit": "c1", "time": 1300},
        {"event": "vd", "status": "accepted", "commit": "c1", "time": 1400},
    ]
    labels = {"c1": "a", "c2": "b"}
    run = Run(
        version="",
        usage=USAGE,
        planted=["a", "b"],
        first_input=121,
        discoveries=large_runs.accepted(verdicts, "vd", labels, 1000),
        patches=large_runs.accepted(verdicts, "gp", labels, 1000),
        blames=["a", "c3", None, None],
        rejections=1,
        builds=builds_in(tmp_path, 1000),
    )
    results = Results(name="x", plain=PLAIN, run=run)
    assert cell(results, "Accepted discoveries") == "1 of 2: a 300"
    assert cell(results, "First accepted patch") == "never of 3600.0: MISSED"
    assert cell(results, "blamed on") == "1, 1, 2"
    assert cell(results, "Fuzzing build") == "101.0"
    assert cell(results, "First input") == "121.0 of 120.0: MISSED"
    assert cell(results, "Runs of the script") == "7 of 6: MISSED"
    assert cell(results, "without fallbacks") == "6 of 6: met"
    assert cell(results, "Fallbacks") == "1: Makefile differs"


@pytest.mark.parametrize(
    ("times", "whole", "later"),
    [
        ([300, 400, None], "400.0 of 380.0: MISSED", "290.0 of 380.0: met"),
        ([300, None, None], "never of 380.0: MISSED", "never of 380.0: MISSED"),
    ],
)
def test_a_bug_without_a_patch_counts_in_the_median(times, whole, later):
    common = {"version": "", "usage": USAGE, "first_built": 110, "blamed": 150, "accepted": None}
    povs = [PovRun(bug=str(n), verified=at, **common) for n, at in enumerate(times)]
    results = Results(name="x", plain=PLAIN, povs=povs)
    assert cell(results, "Median verified") == whole
    assert cell(results, "end of the first build") == later


@pytest.mark.slow
def test_real_runs_are_measured_once(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tiny.parent))
    argv = ["tiny", f"--folder={tmp_path}", "--stop-after=1", "--seconds=300", "--bug=old"]
    assert large.main([*argv, "--hidden"]) == 0
    first = capsys.readouterr().out
    results = large.large_results.load("tiny", tmp_path / "tiny/large")
    assert 0 < results.run.first_input < min(results.run.patches.values())
    assert results.hidden.patches
    (pov,) = results.povs
    assert 0 < pov.blamed <= pov.verified
    again = results.pull_request
    assert 0 < again.second.seconds <= again.confirmed.seconds
    assert "script" in {build.how for build in again.builds}

    assert large.main([*argv, "--hidden"]) == 0
    assert capsys.readouterr() == (first, "")
