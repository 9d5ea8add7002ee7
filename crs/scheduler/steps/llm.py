"""The steps in which a model helps the search. When none answers, they leave things as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import structlog

from crs.challenge.browser import Browser
from crs.commit_risk import llm_ranking
from crs.crash.signature import signature
from crs.findings.dedup import closest
from crs.findings.same_bug import Similarity
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.tool_loop import Conversation
from crs.model import (
    Commit,
    CommitAssessments,
    CorpusCoverage,
    Input,
    LlmTaskResult,
    LlmTaskResults,
    Reproducer,
)
from crs.pov.agent import write_pov
from crs.pov.commit_prompt import likely_harness, measure_reach
from crs.pov.input_runner import InputRunner
from crs.pov.seeds import write_seeds
from crs.report.writer import write_triage
from crs.scheduler.context import Context

log = structlog.get_logger()

OPINIONS = "commits"
_INPUTS_MEASURED = 4000


def read_commits(context: Context) -> None:
    browser = Browser(context.builds.challenge)
    with _conversation(context, LlmJob.TRIAGE, OPINIONS) as conversation:
        for number, batch in enumerate(
            llm_ranking.batches(browser, context.ranked, conversation.room), 1
        ):
            if batch.keys() <= context.opinions.keys():
                continue
            about = Conversation(
                conversation.models, conversation.job, f"{OPINIONS}:{number}", conversation.stop
            )
            given = llm_ranking.assess(about, browser, batch)
            with context.store.write() as records:
                known = records.assessments.get_or_empty()
                records.assessments.put(CommitAssessments(by_commit=known.by_commit | given))
        write_triage(context.triage, context.out)
        suspected = sum(each.suspicion >= 0.5 for each in context.opinions.values())
        _close(
            context, conversation, f"read {len(context.opinions)} commits and suspects {suspected}"
        )


def seed_harness(context: Context, harness: str) -> None:
    with _conversation(context, LlmJob.POV, f"harness:{harness}") as conversation:
        count = write_seeds(conversation, _runner(context), harness, context.ranked.commits)
        _close(context, conversation, f"wrote {count} seeds for harness {harness}")


def hunt_commit(context: Context, sha: str) -> None:
    def found() -> bool:
        with context.store.read() as records:
            return any(f.blame.commit == sha and f.proved for f in records.findings.where())

    commit = next(commit for commit in context.triage.commits if commit.sha == sha)
    with _conversation(context, LlmJob.POV, f"commit:{sha}") as conversation:
        runner, turns = _runner(context), conversation.models.settings.pov_turns
        ending = write_pov(
            conversation, runner, commit, _reach(context, runner, commit), turns, found
        )
        _close(
            context, conversation, f"worked on {sha[:10]}: {ending.summary}", crashed=ending.crashed
        )


@contextmanager
def _conversation(context: Context, job: LlmJob, subject: str) -> Iterator[Conversation]:
    """After an outage the errand stays open, and what was said so far is replayed for nothing."""
    assert context.models
    try:
        yield Conversation(context.models, job, subject, context.cores.search_over)
    except Unavailable as outage:
        log.debug(f"no model for {subject}: {outage}")


def _close(
    context: Context, conversation: Conversation, outcome: str, *, crashed: bool = False
) -> None:
    with context.store.write() as records:
        done = records.llm_tasks.get_or_empty().done
        tries = done[conversation.subject].tries + 1 if conversation.subject in done else 1
        errand = LlmTaskResult(outcome=outcome, crashed=crashed, tries=tries)
        records.llm_tasks.put(LlmTaskResults(done=done | {conversation.subject: errand}))
    log.info(f"the model {outcome}")


def _runner(context: Context) -> InputRunner:
    def sow(harness: str, inputs: list[bytes]) -> None:
        for data in inputs:
            context.corpora[harness].put(data)

    builds, harnesses = context.builds, tuple(context.corpora)
    browser = Browser(builds.challenge)
    return InputRunner(builds, context.engine, browser, harnesses, sow, partial(_report, context))


def _reach(context: Context, runner: InputRunner, commit: Commit) -> CorpusCoverage:
    """Measured once, so that a resumed conversation opens with the same words."""
    with context.store.read() as records:
        if known := records.corpus_coverage(commit.sha).get():
            return known
    corpus = context.corpora[likely_harness(runner, commit)]
    inputs = [data for _, data in corpus.read(sorted(corpus.names())[:_INPUTS_MEASURED])]
    reach = measure_reach(runner, commit, inputs)
    with context.store.write() as records:
        records.corpus_coverage(commit.sha).put(reach)
    return reach


def _report(context: Context, reproducer: Reproducer) -> str | None:
    pov, bucket = context.pov(reproducer.harness, reproducer.data), signature(reproducer.crash)
    with context.store.write() as records:
        item = Input(pov=pov, bucket=f"model:{bucket}", origin="model", seen=reproducer.crash)
        records.inputs.add(item)
        findings = [f for f in records.findings.where() if f.blame.reason != "pending"]
        owner = records.inputs[f"{pov.harness}:{pov.blob}"].finding
    same = next((finding for finding in findings if finding.id == owner), None)
    same = same or closest(findings, reproducer.crash, Similarity.SAME_LINE)
    return (same.blame.commit or same.blame.reason) if same else None
