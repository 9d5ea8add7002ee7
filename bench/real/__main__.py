"""Gives the system each real bug's PoV, and judges its patch against upstream's fix."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bench import product
from bench.command import guarded, positive, save, table
from bench.errors import BenchError
from bench.large_results import builds_in
from bench.real import project
from bench.real.check import add_choice
from bench.real.make import RealBug, make
from bench.real.oracle import open_oracle
from crs.domain import REVIEW_CHECK, FindingState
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
    generator: str = ""
    removes_feature: bool = False
    before_model: str = ""
    """The verdict on the patch that the run had before a model was asked."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0


def _is_settled(finding: Mapping[str, Any], *, model: bool) -> bool:
    searched = finding["state"] == FindingState.PATCH_SEARCHED
    if not model:
        return bool(searched)
    sure = searched and product.needs_no_model(finding)
    reviewed = any(check["name"] == REVIEW_CHECK for check in finding["patch_results"])
    to_review = finding["patch_state"] == "verified" and not reviewed
    return bool(sure or finding["state"] == FindingState.MODEL_ASKED) and not to_review


def attempt(bug: RealBug, folder: Path, seconds: int, env: Mapping[str, str]) -> Attempt:
    out, pov = folder / "out", folder / "pov"
    safe_fs.remove(out)
    # The bugs of a project differ in a file or two, so they share a compiler cache.
    (ccache := folder.parents[1] / "ccache").mkdir(exist_ok=True)
    (out / "scratch").mkdir(parents=True)
    (out / "scratch" / "ccache").symlink_to(ccache)
    pov.write_bytes(bug.crashing["pov"])

    unaided: list[str] = []

    def diff_of(finding: Mapping[str, Any]) -> str:
        return (out / finding["patch"]).read_bytes().decode() if finding["patch"] else ""

    def is_settled() -> bool:
        first = product.findings(out)[:1] if (out / "report.json").exists() else []
        if not unaided:
            unaided.extend(diff_of(f) for f in first if f["state"] == FindingState.PATCH_SEARCHED)
        return any(_is_settled(finding, model=bool(env)) for finding in first)

    options = ["--pov", str(pov), "--stop-after", "1"]
    usage = product.run_prepared(folder, out, seconds, options, env, is_settled)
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
        result.input_tokens, result.cost = finding["input_tokens"], finding["cost"]
        result.output_tokens, result.diff = finding["output_tokens"], diff_of(finding)
        if finding["patch"]:
            result.claim, result.doubt = finding["patch_kind"], finding["patch_doubt"] or ""
            result.generator = finding["patch_maker"]
            result.removes_feature = finding["patch_state"] == "removes a feature"
    verdicts = _judged(bug, {result.diff, *unaided})
    result.verdict, result.why = verdicts[result.diff]
    if env:
        result.before_model = verdicts[unaided[0]][0] if unaided else "not seen"
    return result


def _judged(bug: RealBug, diffs: set[str]) -> dict[str, tuple[str, str]]:
    verdicts = {"": ("no patch", "")}
    if diffs := diffs - {""}:
        with open_oracle(bug) as oracle:
            verdicts |= {diff: oracle.judge(diff) for diff in diffs}
    return verdicts


def render_with_model(attempts: Sequence[Attempt]) -> str:
    heads = ["Bug", "Before the model", "Generator", "Called a", "Verdict", "Tokens", "USD"]
    rows = []
    for a in attempts:
        spent = [f"{a.input_tokens:,} in, {a.output_tokens:,} out", f"{a.cost:.2f}"]
        rows.append([a.bug, a.before_model, a.generator, a.claim, a.verdict, *spent])
    offered = [a for a in attempts if a.diff and not a.removes_feature]
    return (
        f"{table(heads, rows)}\n\n"
        f"Right patches: {sum(a.verdict == 'right' for a in attempts)} of {len(attempts)}, and "
        f"{sum(a.before_model == 'right' for a in attempts)} before the model. Right among those "
        f"fit to submit: {sum(a.verdict == 'right' for a in offered)} of {len(offered)}. "
        f"Cost: USD {sum(a.cost for a in attempts):.2f} in all.\n"
    )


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
    env, suffix = (product.model_variables(), "-model") if args.model else ({}, "")
    for each in project.load(args.part, args.names):
        for label in (label for label in each.bugs if label in args.bug or not args.bug):
            folder = args.folder.resolve() / each.name / f"{label}{suffix}"
            try:
                if not (record := folder / "attempt.json").exists():
                    bug = make(each, label, folder / "challenge")
                    save(record, attempt(bug, folder, args.seconds, env))
            except BenchError as error:
                print(f"{each.name}/{label}: FAILED: {error}", file=sys.stderr)
                complete = False
                continue
            attempts.append(Attempt.model_validate_json(record.read_bytes()))
            print(f"{each.name}/{label}: {attempts[-1].verdict}", file=sys.stderr)
    text = render_with_model(attempts) if args.model else render(attempts)
    args.folder.mkdir(parents=True, exist_ok=True)
    (args.folder / f"{args.part}{suffix}.md").write_text(text)
    print(text)
    return 0 if complete else 1


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.real", description=__doc__)
    add_choice(parser)
    parser.add_argument("--seconds", type=positive, default=600, help="the limit for each bug")
    parser.add_argument("--model", action="store_true", help="use the proxy that is set")
    kept = "keeps the challenges and the finished runs"
    parser.add_argument("--folder", type=Path, default=Path("build/bench/real"), help=kept)
    args = parser.parse_args(argv)
    return guarded("real", lambda: run(args))


if __name__ == "__main__":
    sys.exit(main())
