"""Ranks the guilty commits of challenges with planted bugs, as each kind of fact is added."""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench import made, recipe
from bench.ablation import search_alone
from bench.command import table
from bench.errors import BenchError
from bench.ranking_figures import HEADS, Place, Scores, figures, scores_at
from bench.real_faults import git_folder
from crs.commit_risk.facts import with_build_facts
from crs.commit_risk.rank import rank_commits
from crs.commit_risk.scores import ranked
from crs.config import load_settings
from crs.domain import HEAD, BuildSpec, BuildVariant, Commit, SandboxChoice
from crs.platforms.factory import open_builds, open_challenge
from crs.store import safe_fs
from crs.store.output_folder import OutputFolder
from crs.store.records import Store


def run(args: argparse.Namespace) -> str:
    names = args.names or [name for name in recipe.names() if recipe.load(name).suite == "large"]
    rows, totals = [], defaultdict[str, list[Place]](list)
    for name in names:
        path = made.obtain(name, args.folder)
        guilty = json.loads((path / "bugs.json").read_text()).values()
        for ranking, scores in _rankings(path, args).items():
            places = [scores.place(sha, scores.scores) for sha in guilty]
            totals[ranking] += places
            # In the order of the ranks, so that they tell nothing of any one bug.
            ranks = ", ".join(f"{rank:g}" for rank in sorted(place.rank for place in places))
            rows.append([name, ranking, ranks, str(len(scores.scores)), str(len(scores.risky))])
    each = table(["Challenge", "Ranking", "Ranks", "Commits", "Called risky"], rows)
    together = table(["Ranking", *HEADS], ([name, *figures(p)] for name, p in totals.items()))
    return f"{each}\n\n{together}"


def _rankings(path: Path, args: argparse.Namespace) -> dict[str, Scores]:
    out = OutputFolder(path / "ranking")
    challenge, found = open_challenge(path / "challenge", out.scratch), dict[str, Scores]()
    if args.against:
        (history,) = challenge.sources.values()
        env = {"GIT_DIR": str(git_folder(challenge.root / "src" / history.name))}
        found[args.against] = scores_at(args.against, args.folder / "revisions", env, history.head)
    commits: Sequence[Commit] = rank_commits(challenge).commits
    found["Diff"] = Scores.of(commits)
    with open_builds(challenge, SandboxChoice.LOCAL, load_settings(), jobs=1) as builds:
        specs = [HEAD] * bool(args.seconds or builds.config.toolchain.recorded)
        for spec in specs + [BuildSpec(variant=BuildVariant.FUZZ)] * bool(args.seconds):
            if not (build := builds.build(spec)).ok:
                raise BenchError(f"{path.name} does not build: {build.problem}")
        commits = with_build_facts(builds, commits, list(challenge.project.harnesses))
    no_graph = (c.replace(facts=c.facts and c.facts.replace(unreachable=0)) for c in commits)
    found["With the build"] = Scores.of(ranked(no_graph).commits)
    found["And the call graph"] = Scores.of(ranked(commits).commits)
    if args.seconds:
        safe_fs.remove(out.state)
        out.state.mkdir()
        search_alone(path, out, "nothing", args.seconds)
        with closing(Store.in_folder(out.state)) as store, store.read() as records:
            commits = records.commit_ranking.require().commits
        found["And coverage"] = Scores.of(commits)
    return found
