"""Which tasks of the search to give a model, best first. Like `decide`, it is pure."""

from collections.abc import Iterator, Sequence

from crs.domain import Commit, FailedAttempt, LlmTaskResult
from crs.scheduler.snapshot import LlmState, Snapshot, Workflow
from crs.scheduler.stages import Stage

TRIAGE_SUBJECT = "commits"
_TRIES = 3
_ATTEMPTS = 2
_LIKELY = 0.5
_UNLIKELY = 0.2
_LONG_SHOT = 0.15
_TOP_RANKS = 40
_SHARE_AT_ONCE = 0.25


def llm_tasks(state: Snapshot, llm: LlmState) -> Iterator[Workflow]:
    ranking = llm.can_triage and TRIAGE_SUBJECT not in {*llm.done, *state.workflows.abandoned}
    if ranking:
        yield Workflow(TRIAGE_SUBJECT, Stage.LLM_TRIAGE)
    if not llm.can_write_inputs:
        return
    for harness in (stats.harness for stats in state.fuzz_stats if not stats.broken):
        if (subject := f"harness:{harness}") not in llm.done:
            yield Workflow(subject, Stage.LLM_SEEDS, (harness,))
    if _repair_needs_the_rest(state, llm):
        return
    for chance, commit in _open_commits(state, llm):
        # While the ranking goes on, only a strong suspicion is sure to stay near the top.
        if ranking and not _is_suspected(commit):
            continue
        if chance < _LONG_SHOT and _is_ahead_of_time(state, llm):
            return
        yield Workflow(f"commit:{commit.sha}", Stage.LLM_POV, (commit.sha,))


def is_for_a_cheap_model(commit: Commit, failed: Sequence[FailedAttempt]) -> bool:
    """The first look at a commit in which triage saw little."""
    return not failed and commit.assessment is not None and commit.assessment.suspicion < _UNLIKELY


def _is_suspected(commit: Commit) -> bool:
    return commit.assessment is not None and commit.assessment.suspicion >= _LIKELY


def _open_commits(state: Snapshot, llm: LlmState) -> list[tuple[float, Commit]]:
    """Those that are due an attempt, with the chance that it proves a bug, the best first."""
    unblamed = state.new_inputs or any(f.blame.reason == "pending" for f in state.findings)
    known = {finding.blame.commit for finding in state.findings if finding.proved}
    suspects = [c for c in llm.commits if c.surviving or c.functions][: llm.max_suspects]
    chances = []
    for rank, commit in enumerate(suspects):
        task = llm.done.get(f"commit:{commit.sha}")
        if commit.sha not in known and (not task or _is_due(commit, task, bool(unblamed))):
            chances.append((_chance(llm, commit, rank, task.failed if task else ()), commit))
    return sorted(chances, key=lambda pair: -pair[0])


def _is_due(commit: Commit, task: LlmTaskResult, unblamed: bool) -> bool:
    if task.crashed:
        # A crash that has turned out to be another commit's leaves this one still to do.
        return not unblamed and task.tries - len(task.failed) < _TRIES
    if not task.missed or sum(not each.cheap for each in task.failed) >= _ATTEMPTS:
        return False
    # A dismissal stands, unless triage saw a bug.
    return not task.failed[-1].dismissed or _is_suspected(commit)


def _chance(llm: LlmState, commit: Commit, rank: int, failed: Sequence[FailedAttempt]) -> float:
    """A guess, which only has to put the attempts in a sensible order."""
    if commit.assessment:
        chance = max(commit.assessment.suspicion, 0.02)
    else:
        chance = 0.3 if rank < _TOP_RANKS else 0.1
    if commit.sha not in llm.reached:
        # Where the engine lists the lines that did not run, one with none is in no harness.
        chance *= 0.25 if llm.unrun and commit.sha not in llm.unrun else 0.8
    for attempt in failed:
        chance *= 0.2 if attempt.dismissed else 0.7 if attempt.cheap else 0.4
    return chance


def _is_ahead_of_time(state: Snapshot, llm: LlmState) -> bool:
    """Money for long shots comes in step with time, as fuzzing proves some and reaches others."""
    elapsed = 1 - state.search_seconds_left / state.budget
    return llm.spending.search > llm.spending.search_limit * (_SHARE_AT_ONCE + elapsed)


def _repair_needs_the_rest(state: Snapshot, llm: LlmState) -> bool:
    """A new bug is worth little without the money to repair it and those that wait."""
    waiting = sum(subject.startswith("finding:") for subject in state.workflows.active)
    return bool(llm.spending.repair) and llm.spending.left < llm.spending.repair * (waiting + 1)
