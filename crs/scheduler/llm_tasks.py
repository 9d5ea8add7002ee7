"""Which tasks of the search to give a model, best first. Like `decide`, it is pure."""

from collections.abc import Iterator

from crs.scheduler.snapshot import LlmState, Snapshot, Workflow
from crs.scheduler.stages import Stage

TRIAGE_SUBJECT = "commits"
_TRIES = 3


def llm_tasks(state: Snapshot, llm: LlmState) -> Iterator[Workflow]:
    ranking = llm.can_triage and TRIAGE_SUBJECT not in {*llm.done, *state.workflows.abandoned}
    if ranking:
        yield Workflow(TRIAGE_SUBJECT, Stage.LLM_TRIAGE)
    if not llm.can_write_inputs:
        return
    for harness in (stats.harness for stats in state.fuzz_stats if not stats.broken):
        if (subject := f"harness:{harness}") not in llm.done:
            yield Workflow(subject, Stage.LLM_SEEDS, (harness,))
    unblamed = state.new_inputs or any(f.blame.reason == "pending" for f in state.findings)
    known = {finding.blame.commit for finding in state.findings if finding.proved}
    for commit in [c for c in llm.commits if c.surviving or c.functions][: llm.max_suspects]:
        # While the ranking goes on, only a strong suspicion is sure to stay near the top.
        if ranking and not (commit.assessment and commit.assessment.suspicion >= 0.5):
            return
        task = llm.done.get(subject := f"commit:{commit.sha}")
        # A crash that has turned out to be another commit's leaves this one still to do.
        again = task and task.crashed and not unblamed and task.tries < _TRIES
        if commit.sha not in known and (task is None or again):
            yield Workflow(subject, Stage.LLM_POV, (commit.sha,))
