"""Compares how many planted bugs the system and plain fuzzers find in equal CPU time."""

import argparse
import os
import queue
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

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


def run_trial(job: Job, rig: Rig, built: Path, judge_core: int | None) -> Trial:
    safe_fs.remove(job.folder)
    job.folder.mkdir(parents=True)
    if is_ours(job.tool):
        with _judging(job, judge_core) as address:
            env = {**product.variables(job.tool), **address}
            usage = product.run(job.made, built, job.folder, job.seconds, env=env)
        saved = product.saved_inputs(job.folder, usage.started)
    else:
        usage, saved = baselines.run(job.tool, rig, built, job.folder, job.seconds)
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


def run_all(jobs: list[Job], cores: list[int], judge_core: int | None) -> bool:
    """Whether every trial ran. One that fails does not stop the others."""
    free: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in cores:
        free.put(core)
    with ExitStack() as stack:
        rigs = {path: stack.enter_context(open_rig(path)) for path in {job.made for job in jobs}}
        # All builds come first, so that none takes time from a trial.
        built = {
            (path, tool): product.warm(path, product.variables(tool))
            if is_ours(tool)
            else baselines.build(tool, rigs[path], path)
            for path, tool in dict.fromkeys((job.made, job.tool) for job in jobs)
        }

        def attempt(job: Job) -> bool:
            title = f"{job.made.name} {job.tool} {job.number}"
            try:
                trial = run_trial(job, rigs[job.made], built[job.made, job.tool], judge_core)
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


def _planted(path: Path) -> list[Planted]:
    if not (file := path / "planted.json").exists():
        with open_rig(path) as rig:
            file.write_bytes(_PLANTED.dump_json(attribution.planted(path.name, rig), indent=2))
    return _PLANTED.validate_json(file.read_bytes())


def _cores(wanted: int | None, judge_core: int | None) -> list[int]:
    allowed = os.sched_getaffinity(0)
    if judge_core is not None and judge_core not in allowed:
        raise BenchError(f"--judge-core: the cores here are {sorted(allowed)}")
    cores = sorted(allowed - {judge_core})
    if len(cores) < (wanted or 1):
        raise BenchError(f"--cores: only {len(cores)} can be had for trials")
    return cores[:wanted]


def search(args: argparse.Namespace) -> int:
    tools = list(dict.fromkeys(args.tool or ["libfuzzer", "afl", "crs"]))
    for tool in tools:
        if not is_ours(tool) and tool not in baselines.TOOLS:
            raise BenchError(f"no tool '{tool}'; there are: crs, {', '.join(baselines.TOOLS)}")
        product.variables(tool)
    cores = _cores(args.cores, args.judge_core)
    paths = [made.obtain(name, args.folder) for name in made.chosen(args)]
    bugs = [bug for path in paths for bug in _planted(path)]
    numbers = [] if args.report_only else range(1, args.trials + 1)
    jobs = [Job(p, tool, n, args.seconds) for n in numbers for p in paths for tool in tools]
    complete = run_all([job for job in jobs if not job.record.exists()], cores, args.judge_core)
    records = (file for path in paths for file in path.glob(f"search-{args.seconds}s/*.json"))
    trials = [Trial.model_validate_json(file.read_bytes()) for file in sorted(records)]
    if not trials:
        raise BenchError(f"{args.folder} holds no finished trial of {args.seconds} s")
    print(search_report.write(bugs, trials, args.folder / f"search-{args.part}"))
    return 0 if complete else 1


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.search", description=__doc__)
    made.add_choice(parser)
    tools = f"{', '.join(baselines.TOOLS)}, crs or crs:NAME=VALUE,...; repeatable"
    parser.add_argument("--tool", action="append", help=f"{tools} (default: libfuzzer, afl, crs)")
    parser.add_argument("--trials", type=positive, default=3)
    parser.add_argument("--seconds", type=positive, default=300)
    parser.add_argument("--cores", type=positive, help="trials at once (default: one a core)")
    parser.add_argument("--judge-core", type=int, metavar="N", help="keep core N for the judges")
    parser.add_argument("--report-only", action="store_true", help="start no trial")
    args = parser.parse_args(argv)
    return guarded("search", lambda: search(args))


if __name__ == "__main__":
    sys.exit(main())
