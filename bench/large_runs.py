"""Runs the system on a challenge from nothing, and notes when each thing was first reported."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bench import meter, product, repair
from bench.errors import BenchError
from bench.large_results import HiddenChecks, PovRun, Run, builds_in
from bench.repair import Env
from bench.repair_report import Judged
from bench.rig import Bug, bugs_of, open_rig
from crs.store import safe_fs

Report = dict[str, Any]
_OVERRUN_SECONDS = 300


def search(made: Path, out: Path, seconds: int, stop_after: int | None, env: Env) -> Run:
    def milestones(report: Report) -> Iterator[str]:
        if any(stats["executions"] for stats in report["fuzzing"]):
            yield "input"

    options = ["--stop-after", str(stop_after)] if stop_after else []
    safe_fs.remove(out)
    usage, reached = watched(made, out, seconds, options, milestones, env)
    labels = {bug.commit: bug.label for bug in bugs_of(made)}
    verdicts = _verdicts(out)
    commits = [finding["commit"] for finding in product.findings(out)]
    return Run(
        version=product.version(),
        usage=usage,
        planted=list(labels.values()),
        first_input=reached.get("input"),
        discoveries=accepted(verdicts, "vd", labels, usage.started),
        patches=accepted(verdicts, "gp", labels, usage.started),
        blames=[labels.get(commit, commit) for commit in commits],
        rejections=product.rejections(verdicts),
        builds=builds_in(out / "scratch", usage.started),
    )


def given_pov(made: Path, out: Path, bug: Bug, seconds: int) -> PovRun:
    def milestones(report: Report) -> Iterator[str]:
        for finding in report["findings"]:
            if finding["commit"] == bug.commit:
                yield "blamed"
                if finding["patch"]:
                    yield "verified"
                if finding["gp_status"] in ("accepted", "rejected"):
                    yield "end"

    options = [word for _, pov in bug.povs for word in ("--pov", str(pov))]
    safe_fs.remove(out)
    usage, reached = watched(made, out, seconds, options, milestones, {})
    patches = accepted(_verdicts(out), "gp", {bug.commit: bug.label}, usage.started)
    builds = builds_in(out / "scratch", usage.started)
    result = PovRun(
        bug=bug.label,
        version=product.version(),
        usage=usage,
        first_built=builds[0].time if builds else None,
        blamed=reached.get("blamed"),
        verified=reached.get("verified"),
        accepted=patches.get(bug.label),
    )
    if builds:
        (out / "scratch" / "builds.jsonl").rename(out / "builds.jsonl")
    safe_fs.remove(out / "scratch")
    return result


def hidden_checks(made: Path, out: Path) -> HiddenChecks:
    """The private tests and variant inputs, on each patch that the run in `out` sent."""
    with open_rig(made) as rig:
        judged = repair.judge_submitted(rig, out)
        for diff, first in judged.items():
            if first.verdict == "fails tests":  # Real suites have flaky tests.
                bug = next(bug for bug in rig.bugs if bug.label == first.bug)
                verdict, why = rig.judge(bug, diff)
                judged[diff] = Judged(bug=bug.label, verdict=verdict, why=why)
    return HiddenChecks(patches=list(judged.values()))


def accepted(
    verdicts: Sequence[dict[str, Any]], event: str, labels: dict[str, str], started: float
) -> dict[str, float]:
    """When the judge first accepted a submission of that kind, for each commit."""
    times: dict[str, float] = {}
    for line in verdicts:
        if line["event"] == event and line["status"] == "accepted":
            name = labels.get(line["commit"], line["commit"])
            times.setdefault(name, round(line["time"] - started, 1))
    return times


def _verdicts(out: Path) -> list[dict[str, Any]]:
    return product.verdicts(log) if (log := out / "judge.log").exists() else []


def watched(
    made: Path,
    out: Path,
    seconds: int,
    options: Sequence[str],
    milestones: Callable[[Report], Iterator[str]],
    env: Env,
) -> tuple[meter.Usage, dict[str, float]]:
    """One run, with when `report.json` first showed each milestone. The milestone `end` ends it."""
    reached: dict[str, float] = {}

    def look() -> bool:
        if (report := out / "report.json").exists():
            for name in milestones(json.loads(report.read_bytes())):
                reached.setdefault(name, time.time())
        return "end" in reached

    safe_fs.remove(out / "report.json")
    out.parent.mkdir(parents=True, exist_ok=True)
    argv: list[str | Path] = [*product.CRS, "run", made / "challenge", "--jobs", "1"]
    argv += ["--sandbox", "local", "--time", str(seconds), "--out", out, *options]
    log = out.with_name(f"{out.name}.log")
    usage = meter.run(argv, log, seconds + _OVERRUN_SECONDS, product.environment(env), look)
    # A run that had to be killed at the limit has still shown what it does in its time.
    if (usage.code and usage.wall_seconds < seconds) or not (out / "report.json").exists():
        raise BenchError(f"crs ended with code {usage.code}; see {log}")
    return usage, {name: round(at - usage.started, 1) for name, at in reached.items()}
