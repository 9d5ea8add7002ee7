"""What to ask of the model next."""

import time
from collections.abc import Iterator, Sequence

from crs.llm.messages import LlmJob
from crs.model import Finding, InputState, LlmTaskResult
from crs.scheduler import workflows
from crs.scheduler.context import Context
from crs.scheduler.jobs import Jobs
from crs.scheduler.steps.llm import OPINIONS
from crs.scheduler.workflows import Stage

_PAUSE_SECONDS = 1.0
_TRIES = 3


class Dispatcher:
    def __init__(self, context: Context, jobs: Jobs) -> None:
        self._context = context
        self._jobs = jobs
        self._looked = 0.0

    def tick(self, findings: Sequence[Finding]) -> None:
        models = self._context.models
        if models is None or time.monotonic() - self._looked < _PAUSE_SECONDS:
            return
        self._looked = time.monotonic()
        for subject, stage, args in self._wanted(findings):
            if sum(job.stage.queue == "pov" for job in self._jobs.active.values()) >= (
                models.settings.llm_jobs
            ):
                return
            self._jobs.ensure(subject, stage, *args)

    def _wanted(self, findings: Sequence[Finding]) -> Iterator[tuple[str, Stage, tuple[str, ...]]]:
        context = self._context
        assert context.models
        with context.store.read() as records:
            done = records.llm_tasks.get_or_empty().done
            sorting = records.inputs.count(state=InputState.NEW) > 0
            working = [stats.harness for stats in records.fuzz_stats.where() if not stats.broken]
        sorting |= any(finding.blame.reason == "pending" for finding in findings)
        reading = OPINIONS not in {*done, *self._jobs.abandoned} and context.can_ask(LlmJob.TRIAGE)
        if reading:
            yield OPINIONS, workflows.OPINION, ()
        if not context.can_ask(LlmJob.POV):
            return
        for harness in context.corpora:
            if harness in working and f"harness:{harness}" not in done:
                yield f"harness:{harness}", workflows.SEED, (harness,)
        known = {finding.blame.commit for finding in findings if finding.proved}
        commits = [c for c in context.triage.commits if c.surviving or c.functions]
        for commit in commits[: context.models.settings.pov_suspects]:
            # While the reading goes on, only a strong suspicion is sure to stay near the top.
            if reading and not (commit.assessment and commit.assessment.suspicion >= 0.5):
                return
            subject = f"commit:{commit.sha}"
            if commit.sha not in known and _open(done.get(subject), sorting):
                yield subject, workflows.HUNT, (commit.sha,)


def _open(errand: LlmTaskResult | None, sorting: bool) -> bool:
    """A crash that has turned out to be another commit's leaves this one still to do."""
    return errand is None or (errand.crashed and not sorting and errand.tries < _TRIES)
