"""The steps in which a model helps the search. When none answers, they leave things as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import structlog

from crs.challenge.browser import Browser
from crs.commit_risk import llm_ranking
from crs.crash.signature import signature
from crs.findings.grouping import closest
from crs.findings.same_bug import Likeness
from crs.llm.loop import Topic
from crs.llm.messages import Job, Unavailable
from crs.model import Commit, Errand, Errands, Input, Opinions, Reach, Witness
from crs.pov.briefing import likely_harness, measure_reach
from crs.pov.hunt import hunt
from crs.pov.input_runner import Rig
from crs.pov.seeds import write_seeds
from crs.report.writer import write_triage
from crs.scheduler.context import Context

log = structlog.get_logger()

OPINIONS = "commits"
_INPUTS_MEASURED = 4000


def read_commits(context: Context) -> None:
    browser = Browser(context.lab.challenge)
    with _topic(context, Job.TRIAGE, OPINIONS) as topic:
        for number, batch in enumerate(llm_ranking.batches(browser, context.ranked, topic.room), 1):
            if batch.keys() <= context.opinions.keys():
                continue
            about = Topic(topic.models, topic.job, f"{OPINIONS}:{number}", topic.stop)
            given = llm_ranking.assess(about, browser, batch)
            with context.store.write() as records:
                known = records.facts(Opinions).get("opinions") or Opinions()
                records.facts(Opinions).put(Opinions(of=known.of | given), "opinions")
        write_triage(context.triage, context.out)
        suspected = sum(each.suspicion >= 0.5 for each in context.opinions.values())
        _close(context, topic, f"read {len(context.opinions)} commits and suspects {suspected}")


def seed_harness(context: Context, harness: str) -> None:
    with _topic(context, Job.POV, f"harness:{harness}") as topic:
        count = write_seeds(topic, _rig(context), harness, context.ranked.commits)
        _close(context, topic, f"wrote {count} seeds for harness {harness}")


def hunt_commit(context: Context, sha: str) -> None:
    def found() -> bool:
        with context.store.read() as records:
            return any(f.blame.commit == sha and f.proved for f in records.findings.where())

    commit = next(commit for commit in context.triage.commits if commit.sha == sha)
    with _topic(context, Job.POV, f"commit:{sha}") as topic:
        rig, turns = _rig(context), topic.models.settings.pov_turns
        ending = hunt(topic, rig, commit, _reach(context, rig, commit), turns, found)
        _close(context, topic, f"worked on {sha[:10]}: {ending.words}", crashed=ending.crashed)


@contextmanager
def _topic(context: Context, job: Job, subject: str) -> Iterator[Topic]:
    """After an outage the errand stays open, and what was said so far is replayed for nothing."""
    assert context.models
    try:
        yield Topic(context.models, job, subject, context.cores.search_over)
    except Unavailable as outage:
        log.debug(f"no model for {subject}: {outage}")


def _close(context: Context, topic: Topic, outcome: str, *, crashed: bool = False) -> None:
    with context.store.write() as records:
        done = (records.facts(Errands).get("errands") or Errands()).done
        tries = done[topic.subject].tries + 1 if topic.subject in done else 1
        errand = Errand(outcome=outcome, crashed=crashed, tries=tries)
        records.facts(Errands).put(Errands(done=done | {topic.subject: errand}), "errands")
    log.info(f"the model {outcome}")


def _rig(context: Context) -> Rig:
    def sow(harness: str, inputs: list[bytes]) -> None:
        for data in inputs:
            context.corpora[harness].put(data)

    lab, harnesses = context.lab, tuple(context.corpora)
    browser = Browser(lab.challenge)
    return Rig(lab, context.engine, browser, harnesses, sow, partial(_report, context))


def _reach(context: Context, rig: Rig, commit: Commit) -> Reach:
    """Measured once, so that a resumed conversation opens with the same words."""
    key = f"reach:{commit.sha}"
    with context.store.read() as records:
        if known := records.facts(Reach).get(key):
            return known
    corpus = context.corpora[likely_harness(rig, commit)]
    inputs = [data for _, data in corpus.read(sorted(corpus.names())[:_INPUTS_MEASURED])]
    reach = measure_reach(rig, commit, inputs)
    with context.store.write() as records:
        records.facts(Reach).put(reach, key)
    return reach


def _report(context: Context, witness: Witness) -> str | None:
    pov, bucket = context.pov(witness.harness, witness.data), signature(witness.crash)
    with context.store.write() as records:
        item = Input(pov=pov, bucket=f"model:{bucket}", origin="model", seen=witness.crash)
        records.inputs.add(item)
        findings = [f for f in records.findings.where() if f.blame.reason != "pending"]
        owner = records.inputs[f"{pov.harness}:{pov.blob}"].finding
    same = next((finding for finding in findings if finding.id == owner), None)
    same = same or closest(findings, witness.crash, Likeness.SAME_LINE)
    return (same.blame.commit or same.blame.reason) if same else None
