"""The steps before the search."""

from contextlib import suppress

import structlog

from crs.build.checks.challenge import check_harness
from crs.build.checks.setup_crash import SETUP_CRASH
from crs.commit_risk import rank
from crs.errors import BadInput, Stopped
from crs.findings import states
from crs.findings.states import Event
from crs.fuzz.seeds import find_seeds
from crs.judge.evaluation import JOB_SECONDS
from crs.model import HEAD, FuzzStats, InputState
from crs.report.writer import write_triage
from crs.sandbox.host_checks import Check
from crs.scheduler.context import Context
from crs.scheduler.steps.known_inputs import known_inputs
from crs.scheduler.steps.resume import withdraw_stale

log = structlog.get_logger()


def build_head(context: Context) -> None:
    builds = context.builds
    build = builds.build(HEAD)
    if not build.ok:
        raise BadInput(f"the challenge does not build at its head: {build.problem}")
    log.info(f"built the head in {build.seconds:.1f} s")
    if 3 * build.seconds > JOB_SECONDS:
        log.warning(
            f"at this speed, the server's three builds would pass its limit of {JOB_SECONDS} s"
        )
    # One harness that runs is enough to begin with, and each check may have to start a JVM.
    problems = {}
    for key in context.corpora:
        if (check := _check(context, key)).ok or not check.required:
            break
        problems[key] = check
    else:
        each = (f"{check.name}: {check.detail}" for check in problems.values())
        raise BadInput(f"no harness can be run: {'; '.join(each)}")
    with context.store.write() as records:
        for key in context.corpora:
            stats = records.fuzz_stats.get(key) or FuzzStats(harness=key)
            if key not in problems and stats.executions and stats.failures:
                # It gets another try, and counts as failing until a stretch has gone well.
                stats = stats.replace(failures=min(stats.failures, FuzzStats.GIVE_UP_AFTER - 1))
            else:
                stats = _left_out(stats, problems[key].detail if key in problems else "")
            records.fuzz_stats.put(stats)


def check_harnesses(context: Context) -> None:
    for key in context.corpora:
        if (check := _check(context, key)).ok:
            continue
        log.warning(f"{check.name}: {check.detail}")
        if check.required:
            with context.store.write() as records:
                records.fuzz_stats.put(_left_out(records.fuzz_stats[key], check.detail))


def _check(context: Context, key: str) -> Check:
    harness = context.builds.challenge.project.harnesses[key]
    return check_harness(context.builds, key, harness, known_inputs(context, key))


def _left_out(stats: FuzzStats, problem: str) -> FuzzStats:
    return stats.replace(failures=FuzzStats.GIVE_UP_AFTER if problem else 0, problem=problem)


def rank_commits(context: Context) -> None:
    with context.store.read() as records:
        if records.commit_ranking.exists():
            return
    ranked = rank.rank_commits(context.builds.challenge)
    write_triage(ranked, context.out)
    with context.store.write() as records:
        records.commit_ranking.put(ranked)
    risky = sum(bool(commit.risks) for commit in ranked.commits)
    log.info(f"ranked {len(ranked.commits)} commits, {risky} of them with risky changes")


def sow_seeds(context: Context) -> None:
    seeds = find_seeds(context.builds.challenge)
    for corpus in context.corpora.values():
        for seed in seeds:
            corpus.put(seed)
    log.info(f"found {len(seeds)} seeds")


def reopen(context: Context) -> None:
    """Go over what an earlier start found or gave up on: the machine may have been the cause."""
    if context.models:
        context.models.reopen()
    # Before any stored workflow goes on, and so before the run has set its own alarm.
    deadline = context.clock.start_alarm()
    try:
        with suppress(Stopped):
            withdraw_stale(context)
    finally:
        deadline.cancel()
    with context.store.write() as records:
        for item in records.inputs.where(state=InputState.DISCARDED):
            if item.note.startswith(SETUP_CRASH):
                again = item.replace(state=InputState.NEW, note="", attempts=0, withdrawn=True)
                records.inputs.put(again)
        for item in records.inputs.where(state=InputState.UNEXPLAINED):
            records.inputs.put(item.replace(state=InputState.NEW, note="", attempts=0))
        for finding in records.findings.where():
            if finding.blame.reason == "unknown" and finding.blame.source:
                records.findings.put(states.after(finding, Event.BLAME_REOPENED))
            elif finding.blame.commit and not finding.patch:
                records.findings.put(states.after(finding, Event.PATCH_REOPENED))
