"""The step that ranks the commits again, by what the build and the search have shown."""

from collections.abc import Sequence
from pathlib import Path

import structlog

from crs.build.manager import BuildManager
from crs.commit_risk.facts import with_build_facts
from crs.commit_risk.scores import ranked
from crs.domain import Commit, CommitFacts
from crs.report.suspect_coverage import SUSPECT_COVERAGE, CommitCoverage
from crs.report.writer import write_triage
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Store

log = structlog.get_logger()


def rerank(store: Store, builds: BuildManager, search: SearchData, out: Path) -> None:
    with store.read() as records:
        state, before = records.ranking_state.get(), records.commit_ranking.get()
    if not (state and before) or "reranking" in builds.settings.search_without:
        return
    commits: Sequence[Commit] = before.commits
    if not state.built:
        commits = with_build_facts(builds, commits, list(search.corpora))
    after = ranked(_with_coverage(store, commits))
    if state.built and after == before:
        return
    with store.write() as records:
        if records.ranking_state.get() != state:
            return  # The older commits have been ranked in the meantime.
        records.commit_ranking.put(after)
        records.ranking_state.put(state.replace(revision=state.revision + 1, built=True))
    write_triage(search.ranking, out)
    log.debug("ranked the commits again", risky=sum(commit.is_risky for commit in after.commits))


def _with_coverage(store: Store, commits: Sequence[Commit]) -> Sequence[Commit]:
    with store.read() as records:
        coverage = records.slot(SUSPECT_COVERAGE).get_or_empty().by_commit

    def covered(commit: Commit) -> Commit:
        own = coverage.get(commit.sha, CommitCoverage())
        reached = sum(map(len, own.ran.values()))
        return commit.replace(facts=(commit.facts or CommitFacts()).replace(reached=reached))

    return [covered(c) if c.features else c for c in commits] if coverage else commits
