"""The steps in which a model helps the search. When none answers, they leave things as they are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import structlog

from crs.build.manager import BuildManager
from crs.challenge.code_browser import Browser
from crs.commit_risk import llm_ranking
from crs.crash.signature import signature
from crs.domain import (
    Commit,
    CommitAssessments,
    CorpusCoverage,
    FailedAttempt,
    Input,
    LlmTaskResult,
    LlmTaskResults,
    Reproducer,
)
from crs.findings.dedup import closest
from crs.findings.same_bug import Similarity
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.model_spec import Preference
from crs.llm.tool_loop import Conversation
from crs.pov import kept_generators
from crs.pov.agent import write_pov
from crs.pov.commit_prompt import likely_harness, measure_reach
from crs.pov.input_runner import InputRunner
from crs.pov.seeds import write_seeds
from crs.report.writer import write_triage
from crs.scheduler.llm_tasks import TRIAGE_SUBJECT, is_for_a_cheap_model
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData

log = structlog.get_logger()

_INPUTS_MEASURED = 4000


@dataclass(frozen=True)
class LlmSteps:
    """A model's tasks in the search. Its conversations end with `search_over`."""

    store: RunStore
    builds: BuildManager
    search: SearchData
    models: LlmClient
    search_over: threading.Event
    out: Path

    def assess_commits(self) -> None:
        search, browser = self.search, Browser(self.builds.challenge)
        with self._conversation(LlmJob.TRIAGE, TRIAGE_SUBJECT) as conversation:
            batches = llm_ranking.batches(browser, search.risk_ranking, conversation.room)
            for number, batch in enumerate(batches, 1):
                if batch.keys() <= search.assessments.keys():
                    continue
                subject = f"{TRIAGE_SUBJECT}:{number}"
                about = Conversation(self.models, LlmJob.TRIAGE, subject, self.search_over)
                given = llm_ranking.assess(about, browser, batch)
                with self.store.write() as records:
                    known = records.assessments.get_or_empty()
                    records.assessments.put(CommitAssessments(by_commit=known.by_commit | given))
            write_triage(search.ranking, self.out)
            read = search.assessments.values()
            suspected = sum(each.suspicion >= 0.5 for each in read)
            self._finish(conversation, f"read {len(read)} commits and suspects {suspected}")

    def write_seeds(self, harness: str) -> None:
        with self._conversation(LlmJob.POV, f"harness:{harness}") as conversation:
            commits = self.search.risk_ranking.commits
            count = write_seeds(conversation, self._runner(), harness, commits)
            self._finish(conversation, f"wrote {count} seeds for harness {harness}")

    def write_pov(self, sha: str) -> None:
        def found() -> bool:
            with self.store.read() as records:
                return any(f.blame.commit == sha and f.proved for f in records.findings.where())

        commit = next(commit for commit in self.search.ranking.commits if commit.sha == sha)
        with self.store.read() as records:
            task = records.llm_tasks.get_or_empty().done.get(subject := f"commit:{sha}")
        failed = task.failed if task else ()
        cheap = is_for_a_cheap_model(commit, failed)
        preference = Preference(cheap, frozenset(name for each in failed for name in each.models))
        with self._conversation(LlmJob.POV, subject) as conversation:
            runner, turns = self._runner(), self.models.settings.pov_turns
            # Running the corpus for each of hundreds of unlikely commits would starve the fuzzer.
            reach = (
                CorpusCoverage() if cheap else self._corpus_coverage(runner, commit, len(failed))
            )
            asked, notes = replace(conversation, preference=preference), [a.notes for a in failed]
            result = write_pov(asked, runner, commit, reach, turns, found, notes)
            attempt = None
            if result.ending in ("dismissed", "missed"):
                attempt = FailedAttempt(
                    models=self._answerers(subject),
                    cheap=cheap,
                    dismissed=result.ending == "dismissed",
                    notes=result.notes,
                )
            outcome = f"worked on {sha[:10]}: {result.summary}"
            self._finish(conversation, outcome, crashed=result.crashed, attempt=attempt)

    def _answerers(self, subject: str) -> tuple[str, ...]:
        with self.store.read() as records:
            calls = records.llm_calls.where(subject=subject, state="answered")
        return tuple(dict.fromkeys(call.model for call in calls))

    @contextmanager
    def _conversation(self, job: LlmJob, subject: str) -> Iterator[Conversation]:
        """After an outage the task stays open, and what was said so far is replayed for free."""
        try:
            yield Conversation(self.models, job, subject, self.search_over)
        except Unavailable as outage:
            log.debug("no model answers", detail=str(outage), subject=subject)

    def _finish(
        self,
        conversation: Conversation,
        outcome: str,
        *,
        crashed: bool = False,
        attempt: FailedAttempt | None = None,
    ) -> None:
        with self.store.write() as records:
            done = records.llm_tasks.get_or_empty().done
            before = done.get(conversation.subject, LlmTaskResult(outcome="", tries=0))
            result = LlmTaskResult(
                outcome=outcome,
                crashed=crashed,
                tries=before.tries + 1,
                missed=attempt is not None,
                failed=(*before.failed, attempt) if attempt else before.failed,
            )
            records.llm_tasks.put(LlmTaskResults(done=done | {conversation.subject: result}))
        log.info("the model finished a task", detail=outcome)

    def _runner(self) -> InputRunner:
        def add_seeds(harness: str, inputs: list[bytes]) -> None:
            for data in inputs:
                self.search.corpora[harness].put(data)

        browser, harnesses = Browser(self.builds.challenge), tuple(self.search.corpora)
        report, keep = partial(_report, self.store), partial(kept_generators.keep, self.store)
        engine = self.search.engine
        return InputRunner(self.builds, engine, browser, harnesses, add_seeds, report, keep)

    def _corpus_coverage(self, runner: InputRunner, commit: Commit, attempt: int) -> CorpusCoverage:
        """Measured once an attempt, so that a resumed conversation opens with the same words."""
        key = f"{commit.sha}:{attempt}" if attempt else commit.sha
        with self.store.read() as records:
            if known := records.corpus_coverage(key).get():
                return known
        corpus = self.search.corpora[likely_harness(runner, commit)]
        inputs = [data for _, data in corpus.read(sorted(corpus.names())[:_INPUTS_MEASURED])]
        coverage = measure_reach(runner, commit, inputs)
        with self.store.write() as records:
            records.corpus_coverage(key).put(coverage)
        return coverage


def _report(store: RunStore, reproducer: Reproducer) -> str | None:
    pov, bucket = store.pov(reproducer.harness, reproducer.data), signature(reproducer.crash)
    with store.write() as records:
        item = Input(pov=pov, bucket=f"model:{bucket}", origin="model", seen=reproducer.crash)
        records.inputs.add(item)
        findings = [f for f in records.findings.where() if f.blame.reason != "pending"]
        owner = records.inputs[item.id].finding
    same = next((finding for finding in findings if finding.id == owner), None)
    same = same or closest(findings, reproducer.crash, Similarity.SAME_LINE)
    return (same.blame.commit or same.blame.reason) if same else None
