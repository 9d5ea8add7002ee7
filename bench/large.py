"""Measures the system on challenges that are slow to build, from nothing and on one core."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from bench import (
    large_builds,
    large_pull_request,
    large_report,
    large_results,
    large_runs,
    made,
    product,
    recipe,
)
from bench.command import guarded, positive, save
from bench.errors import BenchError
from bench.rig import bugs_of

MEASURES = ("plain", "run", "candidate", "pull-request", "pov")
Measurement = tuple[str, Callable[[], BaseModel]]


def _results(args: argparse.Namespace) -> str:
    return "large-model" if args.model else "large"


def measurements(name: str, path: Path, args: argparse.Namespace) -> Iterator[Measurement]:
    """What is asked for, in order: the name of each result, and how to get it."""
    folder, wanted = path / _results(args), args.measure or MEASURES
    bugs = bugs_of(path)
    if unknown := set(args.bug) - {bug.label for bug in bugs}:
        labels = ", ".join(bug.label for bug in bugs)
        raise BenchError(f"{name} has no bug {min(unknown)}; its bugs are: {labels}")
    plain, out = large_builds.PlainTree(path, folder / "plain"), folder / "run"

    if "plain" in wanted or "candidate" in wanted:
        yield "plain", plain.measure
    if "run" in wanted:
        env = product.model_variables() if args.model else {}
        yield "run", partial(large_runs.search, path, out, args.seconds, args.stop_after, env)
    if "candidate" in wanted:
        # The run has built and recorded the head. Without one, that is done first and not timed.
        scratch = out / "scratch" if (out / "scratch").is_dir() else folder / "scratch"
        by_hand = recipe.CHALLENGES / name / "by_hand"
        yield "candidate", partial(large_builds.candidates, path, scratch, plain, by_hand)
    if (result := "pull-request") in wanted:
        yield result, partial(large_pull_request.measure, path, folder / result, args.seconds)
    for bug in bugs if "pov" in wanted else ():
        if bug.label in args.bug or not args.bug:
            result = f"pov/{bug.label}"
            yield result, partial(large_runs.given_pov, path, folder / result, bug, args.seconds)
    if args.hidden:
        if not (folder / "run.json").exists():
            raise BenchError(f"--hidden checks the patches of a run, and {name} has had none")
        yield "hidden", partial(large_runs.hidden_checks, path, out)


def measure(name: str, args: argparse.Namespace) -> bool:
    """Whether all went well. One failure does not stop the measurements after it."""
    path, complete = made.obtain(name, args.folder), True
    for result, take in measurements(name, path, args):
        if (record := path / _results(args) / f"{result}.json").exists():
            continue
        print(f"{name}: measuring {result}", file=sys.stderr, flush=True)
        try:
            save(record, take())
        except BenchError as error:
            print(f"{name} {result}: FAILED: {error}", file=sys.stderr)
            complete = False
    return complete


def large(args: argparse.Namespace) -> int:
    recipes = {name: recipe.load(name) for name in args.names or recipe.names()}
    names = [name for name, found in recipes.items() if args.names or found.suite == "large"]
    allowed = os.sched_getaffinity(0)
    if args.core is not None and args.core not in allowed:
        raise BenchError(f"--core: the cores here are {sorted(allowed)}")
    os.sched_setaffinity(0, [max(allowed) if args.core is None else args.core])
    try:
        complete = [args.report_only or measure(name, args) for name in names]
    finally:
        os.sched_setaffinity(0, allowed)
    results = [large_results.load(name, args.folder / name / _results(args)) for name in names]
    text = large_report.render(results)
    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / f"{_results(args)}.md").write_text(f"{text}\n")
    print(text)
    return 0 if all(complete) else 1


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.large", description=__doc__)
    add = parser.add_argument
    add("names", metavar="NAME", nargs="*", help="default: the large suite")
    add("--measure", choices=MEASURES, action="append", help="repeatable; default: all")
    add("--seconds", type=positive, default=large_report.RUN_SECONDS, help="the limit of each run")
    add("--stop-after", type=positive, metavar="N", help="end the search once N bugs are known")
    add("--bug", metavar="LABEL", action="append", default=[], help="give only this bug's PoV")
    add("--hidden", action="store_true", help="put the run's patches through the hidden checks")
    add("--model", action="store_true", help="give the run the proxy that is set")
    add("--core", type=int, help="default: the last")
    add("--folder", type=Path, default=Path("build/bench/large"), help="keeps all that is made")
    add("--report-only", action="store_true", help="measure nothing")
    args = parser.parse_args(argv)
    return guarded("large", lambda: large(args))


if __name__ == "__main__":
    sys.exit(main())
