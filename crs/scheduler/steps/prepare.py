"""The steps before the search."""

from pathlib import Path

import structlog

from crs.build.checks.challenge import check_harness
from crs.build.manager import PROVISIONAL, BuildManager
from crs.challenge.challenge import Challenge
from crs.commit_risk import rank
from crs.commit_risk.llm_ranking import reordered
from crs.domain import HEAD, CommitRanking, FuzzStats, RankingState
from crs.errors import BadInput
from crs.fuzz.seeds import seeds_by_harness
from crs.judge.evaluation import JOB_SECONDS
from crs.report.writer import write_triage
from crs.sandbox.host_checks import Check
from crs.scheduler.steps.known_inputs import known_inputs
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData

log = structlog.get_logger()


def build_provisionally(store: RunStore, builds: BuildManager, search: SearchData) -> None:
    """Get the search ready without the script, if an earlier head's build allows."""
    if not (build := builds.build(PROVISIONAL)).ok:
        log.info("the search waits for the script to build the head", detail=build.problem)
        return
    log.info("built the head provisionally", seconds=round(build.seconds, 1))
    # A corpus has the earlier seeds, and new ones come with the script's build.
    if not all(corpus.names() for corpus in search.corpora.values()):
        add_seeds(search)
    with store.write() as records:
        for key in search.corpora:
            records.fuzz_stats.put(records.fuzz_stats.get(key) or FuzzStats(harness=key))


def build_head(store: RunStore, builds: BuildManager, search: SearchData) -> None:
    build = builds.build(HEAD)
    if not build.ok:
        raise BadInput(f"the challenge does not build at its head: {build.problem}")
    log.info("built the head", seconds=round(build.seconds, 1))
    if 3 * build.seconds > JOB_SECONDS:
        log.warning("the server's three builds would pass its time limit", seconds=JOB_SECONDS)
    # One harness that runs is enough to begin with, and each check may have to start a JVM.
    problems = {}
    for key in search.corpora:
        if (check := _check(builds, search, key)).ok or not check.required:
            break
        problems[key] = check
    else:
        each = (f"{check.name}: {check.detail}" for check in problems.values())
        raise BadInput(f"no harness can be run: {'; '.join(each)}")
    with store.write() as records:
        for key in search.corpora:
            stats = records.fuzz_stats.get(key) or FuzzStats(harness=key)
            ran = stats.executions > stats.provisional_executions
            if key not in problems and ran and stats.failures:
                # It gets another try, and counts as failing until a round has gone well.
                stats = stats.replace(failures=min(stats.failures, FuzzStats.GIVE_UP_AFTER - 1))
            else:
                stats = _left_out(stats, problems[key].detail if key in problems else "")
            records.fuzz_stats.put(stats)


def check_harnesses(store: RunStore, builds: BuildManager, search: SearchData) -> None:
    for key in search.corpora:
        if (check := _check(builds, search, key)).ok:
            continue
        log.warning("a check failed", detail=f"{check.name}: {check.detail}")
        if check.required:
            with store.write() as records:
                records.fuzz_stats.put(_left_out(records.fuzz_stats[key], check.detail))


def _check(builds: BuildManager, search: SearchData, key: str) -> Check:
    harness = builds.challenge.project.harnesses[key]
    return check_harness(builds, key, harness, known_inputs(search, key))


def _left_out(stats: FuzzStats, problem: str) -> FuzzStats:
    return stats.replace(failures=FuzzStats.GIVE_UP_AFTER if problem else 0, problem=problem)


def rank_commits(store: RunStore, challenge: Challenge, out: Path) -> None:
    """The search need not wait for all of a long history, so its newest commits come first."""
    with store.read() as records:
        begun, state = records.commit_ranking.exists(), records.ranking_state.get()
        since = run.since if (run := records.run.get()) else {}
    if begun and state and state.whole:
        return
    if not begun and (newest := rank.rank_newest_commits(challenge, since)):
        _keep_ranking(store, newest, whole=False)
        log.info("ranked the newest commits", commits=len(newest.commits))
    ranked = rank.rank_commits(challenge, since)
    with store.read() as records:
        assessments = records.assessments.get_or_empty().by_commit
    write_triage(reordered(ranked, assessments), out)
    _keep_ranking(store, ranked, whole=True)
    risky = sum(commit.is_risky for commit in ranked.commits)
    log.info("ranked the commits", commits=len(ranked.commits), risky=risky)


def _keep_ranking(store: RunStore, ranking: CommitRanking, *, whole: bool) -> None:
    with store.write() as records:
        revision = last.revision + 1 if (last := records.ranking_state.get()) else 1
        state = RankingState(revision=revision, commits=len(ranking.commits), whole=whole)
        records.commit_ranking.put(ranking)
        records.ranking_state.put(state)


def add_seeds(search: SearchData) -> None:
    seeds = seeds_by_harness(search.challenge)
    names = {corpus.put(seed) for key, corpus in search.corpora.items() for seed in seeds[key]}
    log.info("added the project's seeds", seeds=len(names))
