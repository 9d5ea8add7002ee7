"""The steps in which a model writes a patch, and reviews one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import structlog

from crs.build.manager import BuildManager
from crs.domain import CheckOutcome, Finding, Objection, Repair, Submission
from crs.findings import states
from crs.findings.states import Event
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob
from crs.llm.tool_loop import Conversation
from crs.patch.candidate_search import SearchResult, repair
from crs.patch.generators.llm import LlmGenerator
from crs.patch.generators.llm_counterexamples import Counterexample
from crs.patch.generators.llm_review import review
from crs.platforms.engine import Deadline
from crs.scheduler.clock import Clock
from crs.scheduler.cores import Cores
from crs.scheduler.stages import LLM_PATCH_MARGIN_SECONDS
from crs.scheduler.steps.patch import keep_inputs, keep_result, patch_task
from crs.scheduler.steps.run_store import RunStore
from crs.scheduler.steps.search_data import SearchData
from crs.store.records import Records

log = structlog.get_logger()

# Each objection gives the writer another turn, and that must come to an end.
_OBJECTIONS_ANSWERED = 3
# In time limits of one call. A verified patch is waiting.
_REVIEW_LENGTH = 2


@dataclass(frozen=True)
class LlmPatchSteps:
    """A model's work on one finding. Each step does nothing unless it is due."""

    store: RunStore
    builds: BuildManager
    cores: Cores
    clock: Clock
    search: SearchData
    models: LlmClient

    def write(self, key: str) -> None:
        """Let a model compete with the patch that the other generators came to, if any."""
        if not (finding := self._due(key, states.awaits_model_patch)):
            return
        best = finding.repair or Repair()
        if best.patch and best.patch.diff in (*finding.defeated, *finding.partial):
            best = Repair(refusals=best.refusals)
        turns, known = self.models.settings.patch_turns, self._counterexamples(finding)
        generator = LlmGenerator(self._conversation(key, self.clock.left), turns, best, known)
        builds, engine = self.builds, self.search.engine
        with self.cores.for_work():
            task = patch_task(self.store, self.search, finding)
            results = [repair(builds, engine, task, [generator], best)]
            if generator.has_broken(results[0].repair):
                # The search did not see that input, so the rest compete again.
                standing = None if generator.has_broken(best) else best
                results.append(repair(builds, engine, task, [generator], standing))
        found = generator.counterexamples
        result = SearchResult(
            results[-1].repair,
            [r for each in results for r in each.more_inputs]
            + [each.reproducer for each in found if each.reproducer],
            [*(r for each in results for r in each.other_bugs), *generator.other_bugs],
        )
        with self.store.write() as records:
            finding = self._with_objections(records.findings[key], found)
            if generator.outage is None and states.allows(finding, Event.MODEL_ASKED):
                finding = states.after(finding, Event.MODEL_ASKED)
            if best.patch and not result.repair.patch:
                # It has not survived this search, so the other generators get another turn.
                finding = states.after(finding, Event.PATCH_REOPENED)
            records.findings.put(finding)
            keep_result(self.store, self.clock, records, key, result)

    def review(self, key: str) -> None:
        """Whatever the model does, the patch ends with a review among its checks."""
        finding = self._due(key, states.awaits_review)
        if not (finding and finding.repair):
            return
        settings = self.models.settings
        conversation = self._conversation(key, _REVIEW_LENGTH * settings.llm_timeout)
        if finding.repair.generator == LlmGenerator.name:
            another = self.models.another_model(conversation.job, conversation.subject)
            conversation = replace(conversation, preference=another or conversation.preference)
        known = self._counterexamples(finding)
        with self.cores.for_work():
            task = patch_task(self.store, self.search, finding)
            done = review(
                conversation, settings.patch_turns, self.builds, task, finding.repair, known
            )
        with self.store.write() as records:
            now = records.findings.get(key)
            if not (now and now.patch_searched and now.patch == finding.patch):
                return
            sent = states.has_valid_patch(now, _submissions(records, key))
            now = self._with_objections(now, done.counterexamples)
            records.findings.put(_reviewed(now, done.check, done.counterexamples, sent=sent))
            inputs = [each.reproducer for each in done.counterexamples if each.reproducer]
            result = SearchResult(finding.repair, inputs, done.other_bugs)
            keep_inputs(self.store, self.clock, records, now, result)
        log.info("reviewed a patch", detail=done.check.statement, finding=key)

    def _due(
        self, key: str, is_due: Callable[[Finding, Sequence[Submission]], bool]
    ) -> Finding | None:
        with self.store.read() as records:
            finding = records.findings.get(key)
            return finding if finding and is_due(finding, _submissions(records, key)) else None

    def _conversation(self, key: str, seconds: float) -> Conversation:
        stop = Deadline(min(seconds, self.clock.left - LLM_PATCH_MARGIN_SECONDS))
        return Conversation(self.models, LlmJob.PATCH, f"finding:{key}", stop, self.cores.idling)

    def _counterexamples(self, finding: Finding) -> list[Counterexample]:
        read = self.store.blobs.get
        return [
            Counterexample(o.diff, o.pov.harness, read(o.pov.blob), o.statement, o.crashes)
            for o in finding.objections
        ]

    def _with_objections(self, finding: Finding, found: Sequence[Counterexample]) -> Finding:
        pov = self.store.pov
        new = (
            Objection(
                diff=c.diff, pov=pov(c.harness, c.data), statement=c.statement, crashes=c.crashes
            )
            for c in found
        )
        return finding.replace(objections=(*finding.objections, *new))


def _submissions(records: Records, key: str) -> list[Submission]:
    return [entry for entry in records.submissions.where() if entry.finding == key]


def _reviewed(
    finding: Finding, check: CheckOutcome, found: Sequence[Counterexample], *, sent: bool
) -> Finding:
    assert finding.repair
    assert finding.patch
    patch, checked = finding.patch, finding.repair.replace(checks=(*finding.repair.checks, check))
    finding = finding.replace(repair=checked)
    answered = len(finding.objections) <= _OBJECTIONS_ANSWERED
    if any(each.crashes for each in found):
        event = Event.PATCH_FELL_SHORT if answered else Event.PATCH_REOPENED
        return states.after(finding.replace(defeated=(*finding.defeated, patch.diff)), event)
    if not found or sent:
        return finding
    chance, doubt = found[0].chance, found[0].statement
    if chance <= checked.chance:
        # On the patch too, since a later search measures it again, perhaps on other inputs.
        patch = patch.replace(chance=chance, doubt=doubt)
        finding = finding.replace(repair=checked.replace(patch=patch, chance=chance, doubt=doubt))
    return states.after(finding, Event.PATCH_DOUBTED) if answered else finding
