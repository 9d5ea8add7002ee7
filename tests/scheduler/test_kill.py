"""`kill -9`, and then the same command. The judge is a process of its own, and counts the POSTs."""

import random
import time

import pytest

from crs.scaffold.demo import write_demo
from tests.kit import (
    OVERFLOW,
    crs,
    judge_process,
    processes_naming,
    read_report,
    read_verdicts,
    start,
    wait_for,
)

STAGES = [
    "sandbox=local",
    "ranked",
    " seeds",
    "built the head",
    "] found",
    "minimised",
    "blamed",
    "discovery sent",
    "discovery accepted",
    "verified a patch",
    "patch sent",
]


def kill_after(args, env, words, delay=0.0):
    with start(*args, env=env) as child:
        reached = any(words in line for line in child.stderr)
        time.sleep(delay)
        child.kill()
    assert reached, f"the run ended before {words!r}"
    wait_for(lambda: not processes_naming(args[3]))
    return read_report(args[3])


def assert_finished_once(out, log, bugs, earlier=()):
    """Only a kill in the middle of a POST may leave a status unknown."""
    findings = read_report(out)["findings"]
    assert len({f["commit"] for f in findings if f["patch"]}) == len(findings) == bugs
    known = {f["commit"] for report in earlier if report for f in report["findings"]} - {None}
    assert known <= {f["commit"] for f in findings}
    ends = [("accepted", "accepted"), ("accepted", "unknown"), ("unknown", None)]
    assert all((f["vd_status"], f["gp_status"]) in ends for f in findings)
    posts = {v["id"]: (v["kind"], v["commit"]) for v in read_verdicts(log)}
    assert len(posts) == len(set(posts.values()))
    assert not any(v["duplicate"] or v["status"] == "rejected" for v in read_verdicts(log))


def test_one_run_killed_at_each_stage_in_turn(kit, tmp_path):
    kit.plant()
    (tmp_path / "pov").write_bytes(OVERFLOW)
    args = ["run", kit.root, "--out", tmp_path / "out", "--pov", tmp_path / "pov"]
    with judge_process(kit.root, tmp_path / "log") as url:
        env = {"AIXCC_API_HOSTNAME": url}
        stages = ["built the head", "minimised", "discovery sent", "patch sent"]
        reports = [kill_after(args, env, words) for words in stages]
        assert crs(*args, env=env).returncode == 0
    assert_finished_once(tmp_path / "out", tmp_path / "log", 1, reports)
    assert read_report(tmp_path / "out")["findings"][0]["gp_status"] == "accepted"


@pytest.mark.slow
@pytest.mark.parametrize("words", STAGES)
def test_the_bundled_challenge_killed_at_one_stage(tmp_path, words):
    write_demo(tmp_path / "demo")
    out = tmp_path / "out"
    args = ["run", tmp_path / "demo", "--out", out, "--stop-after", "2"]
    delay = random.Random(words).uniform(0, 0.5)
    embedded = STAGES.index(words) % 2
    with judge_process(tmp_path / "demo", tmp_path / "log") as url:
        env = {} if embedded else {"AIXCC_API_HOSTNAME": url}
        report = kill_after(args, env, words, delay)
        assert crs(*args, env=env).returncode == 0
    assert_finished_once(out, out / "judge.log" if embedded else tmp_path / "log", 2, [report])
