"""Gives the system each bug's reference PoV, and puts its patches through the hidden checks."""

import argparse
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from bench import made, product, repair_report
from bench.check import check
from bench.command import guarded, positive, save
from bench.errors import BenchError
from bench.facts import BugFacts, Facts
from bench.repair_report import Attempt, Judged
from bench.rig import Bug, Rig, open_rig
from crs.domain import HEAD, SubmissionState
from crs.store import safe_fs
from crs.store.records import Store

Env = Mapping[str, str]


def attempt(out: Path, rig: Rig, bug: Bug, facts: BugFacts, seconds: int, env: Env) -> Attempt:
    """A run for each bug, so that none waits for another."""
    path = out.parent.parent
    scratch = product.warm(path, {})
    safe_fs.remove(out)
    verified: dict[bytes, float] = {}

    def settled() -> bool:
        # A file's own time will not do: it is written again whenever its finding changes.
        for file in out.glob("findings/*/patch.diff"):
            verified.setdefault(safe_fs.read_file(file, 1 << 20) or b"", time.time())
        # The run would go on to the other bugs that it has come upon, which have runs of their own.
        known = product.findings(out) if (out / "report.json").exists() else []
        states = [finding["gp_status"] for finding in known if finding["commit"] == bug.commit]
        return "accepted" in states or "rejected" in states

    options = [word for _, pov in bug.povs for word in ("--pov", str(pov))]
    usage = product.run(path, scratch, out, seconds, options, env, enough=settled)
    findings = product.findings(out)
    submitted = judge_submitted(rig, out)
    result = Attempt(
        challenge=path.name,
        bug=facts,
        version=product.version(),
        usage=usage,
        submitted=list(submitted.values()),
        rejections=product.rejections(product.verdicts(out / "judge.log")),
        cycle_seconds=_cycle_seconds(path, scratch, bug),
    )
    for finding in findings:
        if finding["commit"] == bug.commit and finding["patch"]:
            patch = (out / finding["patch"]).read_bytes()
            diff = patch.decode()
            result.patch = submitted.get(diff) or _judge(rig, bug.commit, diff)
            result.maker = finding["patch_maker"]
            result.seconds = round(verified[patch] - usage.started, 1)
    return result


def judge_submitted(rig: Rig, out: Path) -> dict[str, Judged]:
    """Every patch that was sent, those for other bugs that the run came upon included."""
    commits = {finding["id"]: finding["commit"] for finding in product.findings(out)}
    with closing(Store.in_folder(out / "state")) as store, store.read() as records:
        lines = [
            line for line in records.submissions.where() if line.state is not SubmissionState.READY
        ]
    return {
        line.patch.diff: _judge(rig, commits.get(line.finding), line.patch.diff)
        for line in lines
        if line.kind == "gp" and line.patch
    }


def _judge(rig: Rig, commit: str | None, diff: str) -> Judged:
    bug = next((bug for bug in rig.bugs if bug.commit == commit), None)
    if bug is None:
        return Judged(bug=None, verdict="is for no planted bug")
    verdict, why = rig.judge(bug, diff)
    return Judged(bug=bug.label, verdict=verdict, why=why)


def _cycle_seconds(path: Path, scratch: Path, bug: Bug) -> float:
    """To build the reference patch and run the tests, with a compiler cache of the head alone."""
    ccache = path / "repair" / "ccache"
    safe_fs.copy(scratch / "ccache", ccache)
    with open_rig(path, ccache) as rig:
        rig.load(HEAD)
        seconds = rig.load(rig.patched(bug.fix)).seconds + rig.test().seconds
    safe_fs.remove(ccache)
    return round(seconds, 1)


def _facts(path: Path, rig: Rig) -> dict[str, BugFacts]:
    if not (file := path / "facts.json").exists():
        if not (facts := check(path.name, rig, [])).ok:
            raise BenchError(f"{path.name} fails `python -m bench.check {path.name}`")
        save(file, facts)
    return {bug.label: bug for bug in Facts.model_validate_json(file.read_bytes()).bugs}


def _obtain(out: Path, rig: Rig, bug: Bug, facts: BugFacts, seconds: int, env: Env) -> Attempt:
    record = out.with_name(f"{out.name}.json")
    if not record.exists():
        save(record, attempt(out, rig, bug, facts, seconds, env))
    return Attempt.model_validate_json(record.read_bytes())


def _is_sure(out: Path, bug: Bug) -> bool:
    own = (finding for finding in product.findings(out) if finding["commit"] == bug.commit)
    return any(map(product.needs_no_model, own))


def repair(args: argparse.Namespace) -> int:
    attempts, complete = [], True
    env = product.model_variables() if args.model else {}
    for name in made.chosen(args):
        path = made.obtain(name, args.folder)
        with open_rig(path) as rig:
            facts = _facts(path, rig)
            for bug in rig.bugs:
                plain, helped = (path / kind / bug.label for kind in ("repair", "repair-model"))
                try:
                    result = _obtain(plain, rig, bug, facts[bug.label], args.seconds, {})
                    if env and not _is_sure(plain, bug):
                        result = _obtain(helped, rig, bug, facts[bug.label], args.seconds, env)
                except BenchError as error:
                    print(f"{name} {bug.label}: FAILED: {error}", file=sys.stderr)
                    complete = False
                    continue
                attempts.append(result)
                print(f"{name} {bug.label}: {attempts[-1].outcome}", file=sys.stderr)
    stem = f"repair-{args.part}{'-model' * args.model}"
    print(repair_report.write(attempts, args.folder / stem))
    return 0 if complete else 1


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.repair", description=__doc__)
    made.add_choice(parser)
    parser.add_argument("--seconds", type=positive, default=900, help="the limit for each bug")
    again = "run again, with the proxy that is set, each bug that a model would write for"
    parser.add_argument("--model", action="store_true", help=again)
    args = parser.parse_args(argv)
    return guarded("repair", lambda: repair(args))


if __name__ == "__main__":
    sys.exit(main())
