import json
import sys

import pytest

from bench import attribution, meter, product, search, search_report, seeds
from bench.meter import Sample, Usage
from bench.repair_report import Judged
from bench.trial import Blamed, Planted, Saved, Trial


def test_an_input_with_two_bugs_counts_for_the_one_that_fires(rig, tmp_path):
    saved = []
    for seconds, data in enumerate([b"clean", b"TW" + b"a" * 8, b"TW" + b"a" * 15, b"xW" * 6]):
        (tmp_path / str(seconds)).write_bytes(data)
        saved.append(Saved("id_1", tmp_path / str(seconds), seconds))
    assert attribution.first_finds(rig, saved[::-1]) == ({"feature": 1, "old": 2}, [])


def test_a_baseline_trial_is_run_once(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tiny.parent))
    argv = ["--part=held-out", "--tool=libfuzzer", "--trials=1", "--seconds=3"]
    assert search.main([*argv, f"--folder={tmp_path}"]) == 0
    record = tmp_path / "tiny" / "search-3s" / "libfuzzer-1.json"
    first = record.read_text()
    assert json.loads(first)["usage"]["cpu_seconds"] > 0
    assert [p.read_text() for p in record.with_suffix("").glob("seeds/*")] == ["TW"]
    assert search.main([*argv, f"--folder={tmp_path}"]) == 0
    assert record.read_text() == first
    results = json.loads((tmp_path / "search-held-out.json").read_text())
    assert [(bug["kind"], bug["bisect_steps"]) for bug in results["bugs"]] == [
        ("global-buffer-overflow", 1),
        ("stack-buffer-overflow", 1),
    ]


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["tiny"], "tiny is not of the tuning part"),
        (["--tool=other"], "no tool 'other'"),
        (["--tool=crs:FAST"], "write 'crs:FAST' as"),
        (["--cores=9999"], "--cores: only"),
    ],
)
def test_bad_arguments_get_one_message(tiny, capsys, argv, message):
    assert search.main(argv) == 2
    assert message in capsys.readouterr().err


def test_a_variant_sets_variables():
    assert product.variables("crs:A=x,y,B=") == {"A": "x,y", "B": ""}


def test_dictionaries_are_joined(tmp_path):
    (tmp_path / "a.dict").write_text('# note\nkey="a\\x00"\n"\\""\n')
    assert seeds.find_dictionary(tmp_path, "x") == b'"\\x61\\x00"\n"\\x22"\n'


def test_time_is_kept_when_a_fuzzer_is_killed_and_other_work_is_not_quiet():
    samples = [
        Sample(0),
        Sample(1, {1: 0.5, 2: 0.5}, 1.0, {2}, {2}),
        Sample(2, {1: 0.75, 2: 1.25}, 2.0, {2}, {2}),
        Sample(3, {1: 0.75, 3: 1.0}, 1.75, {3}, set()),
        Sample(4, {1: 0.75, 4: 0.5}, 2.25, {4}, {4}),
    ]
    usage = meter.account(samples, 1, Usage(started=0))
    assert (usage.cpu_seconds, usage.wall_seconds) == (3.5, 4)
    assert (usage.quiet_fuzzer_seconds, usage.quiet_wall_seconds) == (0.75, 1)


def test_the_time_of_short_lived_orphans_is_counted(tmp_path):
    spin = "import time\nwhile time.process_time() < 0.05: pass"
    # Each is orphaned at once, and `cat` waits for its end.
    script = 'for _ in {1..10}; do ("$0" -ISc "$1" &) | cat; done; sleep 0.1'
    usage = meter.run(["bash", "-c", script, sys.executable, spin], tmp_path / "log", 300)
    assert (usage.code, usage.cpu_seconds > 0.45) == (0, True)


def test_a_command_is_ended_at_its_cpu_limit(tmp_path):
    usage = meter.run(["bash", "-c", "while :; do :; done"], tmp_path / "log", 300, cpu_limit=0.2)
    assert (usage.code, 0.2 <= usage.cpu_seconds < 5) == (0, True)


def test_a_time_of_day_is_turned_into_cpu_seconds():
    usage = Usage(started=100, cpu_seconds=3, timeline=[(0, 0), (4, 1), (6, 3)])
    assert [usage.cpu_until(moment) for moment in (99, 102, 105, 200)] == [0, 0.5, 2, 3]


def test_the_report_sets_the_system_against_the_better_baseline(tmp_path):
    def trial(tool, found, cpu=100, blames=()):
        usage = Usage(started=0, wall_seconds=100, cpu_seconds=cpu)
        given = {"challenge": "x", "number": 1, "seconds": 100, "saved": 9, "unattributed": []}
        blamed = [Blamed(bug=bug, right=right, revisions_tried=2) for bug, right in blames]
        return Trial(tool=tool, usage=usage, found=found, blames=blamed, **given)

    bugs = [Planted(challenge="x", label=b, commit=b, kind="SEGV", bisect_steps=7) for b in "abc"]
    trials = [
        trial("crs", {"a": 2, "b": 9, "c": 50}, blames=[("a", True), ("b", True), ("b", False)]),
        trial("crs", {"a": 4}, blames=[("a", True)]),
        trial("afl", {}, cpu=80),
        trial("libfuzzer", {"a": 12}),
    ]
    trials[0].patches = [Judged(bug="a", verdict="passes"), Judged(bug="b", verdict="fails tests")]
    text = search_report.write(bugs, trials, tmp_path / "report")
    assert "passed the hidden checks | 1 of 2; 0.5 bugs a trial |" in text
    assert "| x a | SEGV | 2 of 2, 3.0 s | 0 of 1 | 1 of 1, 12.0 s |" in text
    assert "that libfuzzer found so often | 1 of 1 |" in text
    assert "| Blame right, wrong, unfinished | 2, 1, 1 |" in text
    assert "under 90% of their core: x afl 1 (80%)." in text
    best = json.loads((tmp_path / "report.json").read_text())["summary"]["crs"]["comparisons"][0]
    assert (best["baseline"], best["bugs_ratio"], best["time_ratio"]) == ("libfuzzer", 2, 0.25)
    trials.append(trial("libfuzzer-fork", {"a": 1, "b": 1}))
    assert "so often | 1 of 2; not x b |" in search_report.write(bugs, trials, tmp_path / "report")
