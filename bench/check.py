"""Proves that each bug of a challenge is what its answers say."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import make, recipe
from bench.command import guarded, save
from bench.facts import BugFacts, Facts
from bench.rig import Bug, Rig, describe, open_rig
from crs.domain import HEAD, Replay

LEAST_COMMITS = {"search": 100, "java": 40, "large": 100}
LEAST_INPUTS = 4


def check(name: str, rig: Rig, labels: list[str], every_commit: bool = False) -> Facts:
    """With no `labels`, every bug is checked."""
    chosen, history = recipe.load(name), rig.history
    commits = len(history.parents) - 1
    facts = Facts(
        name=name, part=chosen.part, suite=chosen.suite, head=history.head, commits=commits
    )
    bugs = [bug for bug in rig.bugs if bug.label in labels or not labels]
    if not bugs or len(bugs) < len(set(labels)):
        facts.problems.append(f"its bugs are: {', '.join(b.label for b in rig.bugs) or 'none'}")
    if commits < (least := LEAST_COMMITS.get(chosen.suite, 0)):
        facts.problems.append(f"it has {commits} commits, and needs {least}")
    if not (built := rig.load(HEAD)).ok:
        facts.problems.append(f"the head does not build:\n{built.tail()}")
        return facts
    if not (tested := rig.test()).ok:
        facts.problems.append(f"the public tests fail at the head:\n{tested.tail()}")
    at_head = [_replays(rig, bug) for bug in bugs]
    facts.bugs = [check_bug(rig, bug, seen) for bug, seen in zip(bugs, at_head, strict=True)]
    for commit in reversed(history.parents) if every_commit else ():
        if not (built := rig.load(rig.at(commit))).ok:
            facts.problems.append(f"'{history.subjects[commit]}' does not build:\n{built.tail()}")
    return facts


def check_bug(rig: Rig, bug: Bug, at_head: dict[str, Replay]) -> BugFacts:
    facts = BugFacts(label=bug.label, commit=bug.commit, inputs=len(at_head))
    facts.problems += _problems(rig, bug, at_head, facts)
    pov = next((replay for name, replay in at_head.items() if name.endswith("/pov")), None)
    if pov and pov.sanitizers:
        facts.kind = rig.builds.challenge.project.sanitizers[pov.sanitizers[0]]
        places = rig.builds.challenge.locate(pov.crash.stack) if pov.crash else []
        facts.function = places[0].function if places else ""
    facts.revert, facts.revert_conflicts = rig.revert(bug)
    # A revert may fail for a mere conflict, so the parent has to show that a feature is missing.
    facts.inside_feature = facts.tests_need_commit and facts.revert != "passes"
    return facts


def _problems(rig: Rig, bug: Bug, at_head: dict[str, Replay], facts: BugFacts) -> Iterator[str]:
    if not bug.povs or len(set(bug.inputs.values())) < LEAST_INPUTS:
        yield f"it needs an input named pov and {LEAST_INPUTS - 1} different variants"
    if not any(path.is_file() for path in (bug.folder / "tests").rglob("*")):
        yield "it has no private test"
    for name, replay in at_head.items():
        if not (replay.fired and replay.sanitizers):
            yield f"{name} fires no listed sanitizer at the head: {describe(replay)}"

    if (built := rig.load(rig.at(rig.history.parents[bug.commit][0]))).ok:
        for name, replay in rig.faults(bug).items():
            yield f"{name} is not clean at the parent: {describe(replay)}"
        facts.tests_need_commit = not rig.test(bug).ok and rig.test().ok
    else:
        yield f"the parent does not build:\n{built.tail()}"

    if (built := rig.load(rig.at(bug.commit))).ok:
        for name, replay in _replays(rig, bug).items():
            if at_head[name].sanitizers and at_head[name].sanitizers[0] not in replay.sanitizers:
                yield f"{name} does not fire at its commit as at the head: {describe(replay)}"
    else:
        yield f"the commit does not build:\n{built.tail()}"

    verdict, why = rig.judge(bug, bug.fix)
    if verdict != "passes":
        yield f"the reference patch {verdict}: {why}"


def _replays(rig: Rig, bug: Bug) -> dict[str, Replay]:
    inputs = bug.inputs
    return dict(zip(inputs, rig.replay(list(inputs.values())), strict=True))


def show(facts: Facts) -> None:
    print(f"{facts.name} ({facts.part}): {facts.commits} commits, {len(facts.bugs)} bugs")
    for problem in facts.problems:
        print(f"  FAILED: {problem}")
    for bug in facts.bugs:
        place = "inside a feature" if bug.inside_feature else "not in a feature"
        revert = f"revert {'conflicts and, forced, ' * bug.revert_conflicts}{bug.revert}"
        what = "held out" if facts.part == "held-out" else f"{bug.kind} in {bug.function}"
        print(f"  {bug.label}: {what}; {place}; {revert}")
        for problem in bug.problems:
            print(f"    FAILED: {problem}")
    print(f"{facts.name} {'passes' if facts.ok else 'FAILS'}", flush=True)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.check", description=__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: every challenge")
    parser.add_argument("--bug", metavar="LABEL", action="append", default=[], help="only this")
    parser.add_argument("--every-commit", action="store_true", help="also build each commit")
    parser.add_argument("--out", type=Path, default=Path("build/bench/facts"), help="for NAME.json")
    args = parser.parse_args(argv)

    def work() -> int:
        passed = True
        for name in args.names or recipe.names():
            with tempfile.TemporaryDirectory(prefix="crs-bench-") as folder:
                make.make(name, Path(folder))
                with open_rig(Path(folder)) as rig:
                    facts = check(name, rig, args.bug, args.every_commit)
            show(facts)
            if not args.bug:
                save(args.out / f"{name}.json", facts)
            passed &= facts.ok
        return 0 if passed else 1

    return guarded("check", work)


if __name__ == "__main__":
    sys.exit(main())
