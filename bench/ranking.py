"""Measures how high triage ranks the commits that brought in bugs, and fits its weights."""

import argparse
import sys
from pathlib import Path

from bench import ranking_challenges, ranking_histories
from bench.command import guarded, positive


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.ranking", description=__doc__)
    measures = parser.add_subparsers(required=True, metavar="histories | challenges")
    histories = measures.add_parser("histories", help=ranking_histories.__doc__)
    histories.set_defaults(run=ranking_histories.run)
    add = histories.add_argument
    add("--fit", nargs="+", type=Path, default=[], metavar="REPO", help="fit the weights on these")
    add("--measure", nargs="+", type=Path, default=[], metavar="REPO", help="rank these")
    add("--osv", type=Path, metavar="FOLDER", help="OSV records in YAML, which name more commits")
    add("--window", type=positive, default=50, help="the least number of commits in a window")
    add("--fit-windows", type=positive, default=12, help="the most that a history gives the fit")
    add("--measure-windows", type=positive, default=7, help="the most of one that are measured")
    challenges = measures.add_parser("challenges", help=ranking_challenges.__doc__)
    challenges.set_defaults(run=ranking_challenges.run)
    challenges.add_argument("names", metavar="NAME", nargs="*", help="default: the large suite")
    challenges.add_argument("--seconds", type=positive, help="fuzz for so long, to add coverage")
    for each in (histories, challenges):
        each.add_argument("--against", metavar="REVISION", help="also rank as that revision did")
        kept = "keeps the windows that have been read, the challenges and their builds"
        each.add_argument("--folder", type=Path, default=Path("build/bench/ranking"), help=kept)
    args = parser.parse_args(argv)

    def work() -> int:
        print(args.run(args))
        return 0

    return guarded("ranking", work)


if __name__ == "__main__":
    sys.exit(main())
