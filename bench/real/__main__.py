"""Gives the system each real bug's PoV, and judges its patch against upstream's fix."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bench import product
from bench.command import guarded, positive, save, table
from bench.errors import BenchError
from bench.large_results import builds_in
from bench.real import project
from bench.real.check import add_choice
from bench.real.make import RealBug, make
from bench.real.oracle import open_oracle
from crs.store import safe_fs


class Attempt(BaseModel):
    """One run. `claim` is what the system called its patch, and `verdict` what the oracle did."""

    bug: str
    language: str
    version: str
    seconds: float
    crash: str = ""
    claim: str = ""
    doubt: str = ""
    verdict: str = "no patch"
    why: str = ""
    diff: str = ""
    candidates_built: int
    candidates_compiled: int


def attempt(bug: RealBug, folder: Path, seconds: int) -> Attempt:
    out, pov = folder / "out", folder / "pov"
    safe_fs.remove(out)
    # The bugs of a project differ in a file or two, so they share a compiler cache.
    (ccache := folder.parents[1] / "ccache").mkdir(exist_ok=True)
    (out / "scratch").mkdir(parents=True)
    (out / "scratch" / "ccache").symlink_to(ccache)
    pov.write_bytes(bug.crashing["pov"])

    def is_settled() -> bool:
        first = product.findings(out)[:1] if (out / "report.json").exists() else []
        return any(finding["state"] == "patch searched" for finding in first)

    options = ["--pov", str(pov), "--stop-after", "1"]
    usage = product.run_prepared(folder, out, seconds, options, None, is_settled)
    # Each candidate's first build is the one for coverage.
    built = [b for b in builds_in(out / "scratch") if b.patches and b.variant == "coverage"]
    safe_fs.remove(out / "scratch")
    result = Attempt(
        bug=bug.name,
        language=bug.project.recipe.language,
        version=product.version(),
        seconds=round(usage.wall_seconds, 1),
        candidates_built=len(built),
        candidates_compiled=sum(build.ok for build in built),
    )
    # The run may have come upon other bugs, and the given one is the first.
    for finding in product.findings(out)[:1]:
        result.crash = f"{finding['kind']} in {finding['function']}"
        if finding["patch"]:
            result.claim, result.doubt = finding["patch_kind"], finding["patch_doubt"] or ""
            result.diff = (out / finding["patch"]).read_bytes().decode()
            with open_oracle(bug) as oracle:
                result.verdict, result.why = oracle.judge(result.diff)
    return result


def render(attempts: Sequence[Attempt]) -> str:
    rows = [[a.bug, a.language, a.crash, a.claim, a.verdict, f"{a.seconds:.0f}"] for a in attempts]
    fixes = [a for a in attempts if a.claim == "fix"]
    return (
        f"{table(['Bug', 'Language', 'Crash', 'Called a', 'Verdict', 'Seconds'], rows)}\n\n"
        f"Right patches: {sum(a.verdict == 'right' for a in attempts)} of {len(attempts)}. "
        f"Right among those called a fix: {sum(a.verdict == 'right' for a in fixes)} of "
        f"{len(fixes)}. Built candidates that compiled: "
        f"{sum(a.candidates_compiled for a in attempts)} of "
        f"{sum(a.candidates_built for a in attempts)}.\n"
    )


def run(args: argparse.Namespace) -> int:
    attempts, complete = [], True
    for each in project.load(args.part, args.names):
        for label in (label for label in each.bugs if label in args.bug or not args.bug):
            folder = args.folder.resolve() / each.name / label
            try:
                if not (record := folder / "attempt.json").exists():
                    bug = make(each, label, folder / "challenge")
                    save(record, attempt(bug, folder, args.seconds))
            except BenchError as error:
                print(f"{each.name}/{label}: FAILED: {error}", file=sys.stderr)
                complete = False
                continue
            attempts.append(Attempt.model_validate_json(record.read_bytes()))
            print(f"{each.name}/{label}: {attempts[-1].verdict}", file=sys.stderr)
    text = render(attempts)
    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / f"{args.part}.md").write_text(text)
    print(text)
    return 0 if complete else 1


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.real", description=__doc__)
    add_choice(parser)
    parser.add_argument("--seconds", type=positive, default=600, help="the limit for each bug")
    kept = "keeps the challenges and the finished runs"
    parser.add_argument("--folder", type=Path, default=Path("build/bench/real"), help=kept)
    args = parser.parse_args(argv)
    return guarded("real", lambda: run(args))


if __name__ == "__main__":
    sys.exit(main())
