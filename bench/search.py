"""Compares how many planted bugs the system and plain fuzzers find in equal CPU time."""

import argparse
import os
import queue
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

import yaml
from pydantic import TypeAdapter

from bench import attribution, baselines, made, product, repair, search_report
from bench.command import guarded, positive, save
from bench.errors import BenchError
from bench.rig import Rig, open_rig
from bench.trial import Blamed, Planted, Trial, is_ours
from crs.cancellation import Cancellation
from crs.store import safe_fs

_PLANTED = TypeAdapter(list[Planted])


@dataclass(frozen=True)
class Job:
    made: Path
    tool: str
    number: int
    seconds: int

    @property
    def folder(self) -> Path:
        return (
            self.made / f"search-{self.seconds}s" / f"{quote(self.tool, safe='=,')}-{self.number}"
        )

    @property
    def record(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.json")


RunTrial = Callable[[Job, Rig, Path], Trial]
"""Runs a job in its empty folder. The path is that of the tool's first builds."""


def run_trial(job: Job, rig: Rig, built: Path, judge_core: int | None) -> Trial:
    if is_ours(job.tool):
        with _judging(job, judge_core) as address:
            env = {**product.variables(job.tool), **address}
            usage = product.run(job.made, built, job.folder, job.seconds, env=env)
        saved = product.saved_inputs(job.folder, usage.started)
    else:
        usage = baselines.run(job.tool, rig, built, job.folder, job.seconds)
        saved = baselines.saved(rig, job.folder, usage.started)
    saved = [item for item in saved if item.seconds <= job.seconds]
    found, others = attribution.first_finds(rig, saved)
    trial = Trial(
        challenge=job.made.name,
        tool=job.tool,
        number=job.number,
        seconds=job.seconds,
        usage=usage,
        saved=len(saved),
        found=found,
        unattributed=[str(item.path.relative_to(job.folder)) for item in others],
    )
    if is_ours(job.tool):
        trial.version = built.name.removeprefix("crs-")
        trial.blames = _blames(job.folder, rig)
        trial.rejections = product.rejections(product.verdicts(job.folder / "judge.log"))
        trial.patches = list(repair.judge_submitted(rig, job.folder).values())
    return trial


@contextmanager
def _judging(job: Job, core: int | None) -> Iterator[dict[str, str]]:
    """With no core of its own, the judge is the embedded one, and uses the trial's time."""
    if core is None:
        yield {}
        return
    command: list[str | Path] = ["taskset", "-c", str(core), *product.CRS, "judge"]
    command += [job.made / "challenge", "--sandbox", "local"]
    with product.judge(command, job.folder / "judge.log") as url:
        yield {"AIXCC_API_HOSTNAME": url}


def _blames(out: Path, rig: Rig) -> list[Blamed]:
    findings = product.findings(out)
    povs = [(finding["harness"], (out / finding["pov"]).read_bytes()) for finding in findings]
    return [
        Blamed(
            bug=bug.label,
            right=None
            if finding["commit_reason"] == "pending"
            else finding["commit"] == bug.commit,
            revisions_tried=finding["revisions_tried"],
        )
        for finding, bug in zip(findings, attribution.owners(rig, povs), strict=True)
        if bug
    ]


def run_all(jobs: list[Job], cores: list[int], run: RunTrial) -> bool:
    """Whether every trial ran. One that fails does not stop the others."""
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in cores:
        free.put(core)
    with ExitStack() as stack:
        rigs = {path: stack.enter_context(open_rig(path)) for path in {job.made for job in jobs}}
        # All builds come first, so that none takes time from a trial.
        built: dict[tuple[Path, str], Path] = {}
        for path, tool in dict.fromkeys((job.made, job.tool) for job in jobs):
            try:
                built[path, tool] = _build(tool, rigs[path], path)
            except BenchError as error:
                print(f"{path.name} {tool}: FAILED: {error}", file=sys.stderr)

        def attempt(job: Job) -> bool:
            title = f"{job.made.name} {job.tool} {job.number}"
            if (job.made, job.tool) not in built:
                return False
            safe_fs.remove(job.folder)
            job.folder.mkdir(parents=True)
            try:
                trial = run(job, rigs[job.made], built[job.made, job.tool])
            except BenchError as error:
                print(f"{title}: FAILED: {error}", file=sys.stderr)
                return False
            save(job.record, trial)
            print(
                f"{title}: {trial.found}, {trial.usage.core_share:.0%} of a core", file=sys.stderr
            )
            return True

        def cancellable(job: Job) -> bool:
            with cancel.active():
                return attempt(job)

        cancel = Cancellation()
        # A thread's affinity passes to every process that it starts.
        pool = ThreadPoolExecutor(
            len(cores), initializer=lambda: os.sched_setaffinity(0, [free.get()])
        )
        try:
            return all(list(pool.map(cancellable, jobs)))
        except BaseException:
            cancel.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _build(tool: str, rig: Rig, path: Path) -> Path:
    if is_ours(tool):
        return product.warm(path, product.variables(tool))
    return baselines.build(tool, rig, path)


def planted(path: Path, describe: Callable[[str, Rig], list[Planted]]) -> list[Planted]:
    if not (file := path / "planted.json").exists():
        with open_rig(path) as rig:
            file.write_bytes(_PLANTED.dump_json(describe(path.name, rig), indent=2))
    return _PLANTED.validate_json(file.read_bytes())


def free_cores(wanted: int | None, judge_core: int | None) -> list[int]:
    allowed = os.sched_getaffinity(0)
    if judge_core is not None and judge_core not in allowed:
        raise BenchError(f"--judge-core: the cores here are {sorted(allowed)}")
    cores = sorted(allowed - {judge_core})
    if len(cores) < (wanted or 1):
        raise BenchError(f"--cores: only {len(cores)} can be had for trials")
    return cores[:wanted]


def check_tools(tools: Sequence[str] | None) -> None:
    for tool in tools or ():
        if not is_ours(tool) and tool not in baselines.TOOLS:
            raise BenchError(f"no tool '{tool}'; there are: crs, {', '.join(baselines.TOOLS)}")
        product.variables(tool)


def _tools(given: Sequence[str] | None, path: Path) -> list[str]:
    language = yaml.safe_load((path / "challenge" / "project.yaml").read_bytes())["language"]
    return list(dict.fromkeys(given or [*baselines.fitting(language), "crs"]))


def compare(
    args: argparse.Namespace,
    paths: Sequence[Path],
    bugs: Sequence[Planted],
    cores: list[int],
    run: RunTrial,
    name: str,
) -> int:
    """Run the trials that are missing, and report on all. Returns the exit code."""
    numbers = [] if args.report_only else range(1, args.trials + 1)
    pairs = [(path, tool) for path in paths for tool in _tools(args.tool, path)]
    jobs = [Job(path, tool, number, args.seconds) for number in numbers for path, tool in pairs]
    complete = run_all([job for job in jobs if not job.record.exists()], cores, run)
    records = (file for path in paths for file in path.glob(f"search-{args.seconds}s/*.json"))
    trials = [Trial.model_validate_json(file.read_bytes()) for file in sorted(records)]
    if not trials:
        raise BenchError(f"{args.folder} holds no finished trial of {args.seconds} s")
    print(search_report.write(bugs, trials, args.folder / name))
    return 0 if complete else 1


def search(args: argparse.Namespace) -> int:
    check_tools(args.tool)
    cores = free_cores(args.cores, args.judge_core)
    paths = [made.obtain(name, args.folder) for name in made.chosen(args)]
    bugs = [bug for path in paths for bug in planted(path, attribution.planted)]
    name = f"{args.suite}-{args.part}"
    return compare(args, paths, bugs, cores, partial(run_trial, judge_core=args.judge_core), name)


def add_trials(parser: argparse.ArgumentParser) -> None:
    tools = f"{', '.join(baselines.TOOLS)}, crs or crs:NAME=VALUE,...; repeatable"
    default = "libfuzzer, afl and crs, or for Java jazzer and crs"
    parser.add_argument("--tool", action="append", help=f"{tools} (default: {default})")
    parser.add_argument("--trials", type=positive, default=3)
    parser.add_argument("--seconds", type=positive, default=300)
    parser.add_argument("--cores", type=positive, help="trials at once (default: one a core)")
    parser.add_argument("--report-only", action="store_true", help="start no trial")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.search", description=__doc__)
    made.add_choice(parser)
    add_trials(parser)
    parser.add_argument("--judge-core", type=int, metavar="N", help="keep core N for the judges")
    args = parser.parse_args(argv)
    return guarded("search", lambda: search(args))


if __name__ == "__main__":
    sys.exit(main())
