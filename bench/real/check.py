"""Proves that each real bug crashes, and that the oracle calls upstream's fix right."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.command import guarded
from bench.real import project
from bench.real.make import make
from bench.real.oracle import open_oracle


def check(args: argparse.Namespace) -> int:
    passed = True
    for each in project.load(args.part, args.names):
        for label in (label for label in each.bugs if label in args.bug or not args.bug):
            with tempfile.TemporaryDirectory(prefix="crs-bench-") as folder:
                bug = make(each, label, Path(folder, "challenge"))
                with open_oracle(bug) as oracle:
                    problems, count = list(oracle.problems()), len(oracle.expected)
            print(f"{bug.name} {'FAILS' if problems else 'passes'}, with {count} valid inputs")
            print("".join(f"  {problem}\n" for problem in problems), end="", flush=True)
            passed &= not problems
    return 0 if passed else 1


def add_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: all of the part")
    parser.add_argument("--part", choices=project.PARTS, default="tuning")
    parser.add_argument("--bug", metavar="LABEL", action="append", default=[], help="only this")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.real.check", description=__doc__)
    add_choice(parser)
    args = parser.parse_args(argv)
    return guarded("real.check", lambda: check(args))


if __name__ == "__main__":
    sys.exit(main())
