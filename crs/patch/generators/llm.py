"""The generator that asks a model. Its patches are verified and ranked like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field

from crs.domain import Patch, Repair, Reproducer
from crs.llm import prompt_parts
from crs.llm.code_tools import code_tools
from crs.llm.messages import Unavailable
from crs.llm.tool_loop import Conversation, Tool, clip
from crs.patch.generators.llm_briefing import briefing
from crs.patch.generators.llm_conversation import converse_in_time
from crs.patch.generators.llm_counterexamples import Counterexample
from crs.patch.generators.llm_edits import BadEdit, Replacement, to_patch
from crs.patch.generators.llm_workbench import RunTests, Workbench, answering
from crs.patch.interfaces import PatchTask, PatchTester, Refused
from crs.patch.regression_risk import FAIR, Evidence

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_TRIES = 5
_SECOND_ATTEMPT = "Another model has tried, and left no patch that is likely to be right.\n\n"


class Edits(BaseModel):
    """Try a patch."""

    why: str = Field("", description="The cause and the fix, in two plain sentences")
    edits: list[Replacement] = Field(max_length=30)


class Finish(BaseModel):
    """Stand by a patch that has passed, in spite of the doubt about it."""

    reason: str = ""
    prefer_mine: bool = Field(
        False,
        description="Whether your latest patch that passed is better than the one you were shown. "
        "Otherwise the one in less doubt is kept",
    )


class LlmGenerator:
    """Asks a model, and then another if that leaves no fair patch.

    It shows them the `earlier` repair and the `known` counterexamples. `outage` is set if a
    conversation was cut short. `counterexamples` and `other_bugs` are what their inputs showed.
    """

    name = "model"

    def __init__(
        self,
        conversation: Conversation,
        turns: int,
        earlier: Repair | None = None,
        known: Sequence[Counterexample] = (),
    ) -> None:
        self.outage: Unavailable | None = None
        self.counterexamples: Sequence[Counterexample] = ()
        self.other_bugs: Sequence[Reproducer] = ()
        self._conversation = conversation
        self._turns = turns
        self._earlier = earlier or Repair()
        self._known = known
        self._passed: list[Repair] | None = None
        self._preferred: Patch | None = None

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        """The models are asked once. Later calls offer the same patches."""
        if self._passed is None:
            self._passed = self._write(task, tester)
        if self._preferred and not self.has_broken(Repair(patch=self._preferred)):
            tester.prefer(self._preferred)
        standing = (each for each in reversed(self._passed) if not self.has_broken(each))
        yield from (each.patch for each in standing if each.patch)

    def has_broken(self, repair: Repair) -> bool:
        diffs = {each.diff for each in self.counterexamples if each.crashes}
        return repair.patch is not None and repair.patch.diff in diffs

    def _write(self, task: PatchTask, tester: PatchTester) -> list[Repair]:
        valid = [each for each in self._known if not each.crashes]
        for harness in dict.fromkeys(each.harness for each in valid):
            inputs = [each.data for each in valid if each.harness == harness]
            tester.examples.learn(harness, (), inputs, frozenset())
        bench = Workbench(tester.builds, task, self._earlier.patch)
        self.counterexamples, self.other_bugs = bench.counterexamples, bench.verifier.other_bugs
        session, first = _Session(bench, tester, self._earlier), self._conversation
        try:
            # A refusal is every model's, since the fallbacks were sent the same request.
            refusal = self._ask(first, "", task, session)
            settled = refusal or (session.best.patch and session.best.chance >= FAIR)
            if not settled and (another := first.models.another_model(first.job, first.subject)):
                self._ask(replace(first, preference=another), _SECOND_ATTEMPT, task, session)
        except Unavailable as outage:
            self.outage = outage
        self._preferred = session.preferred
        return session.passed

    def _ask(
        self, conversation: Conversation, preface: str, task: PatchTask, session: "_Session"
    ) -> str | None:
        bench = session.bench
        tools = [
            *code_tools(bench.browser),
            *bench.tools,
            Tool("tests", RunTests, answering(bench.tests)),
            Tool("patch", Edits, session.attempt, fence="json"),
            Tool("finish", Finish, session.finish),
        ]
        session.begin()
        known = [*self._known, *bench.counterexamples]
        opening = preface + briefing(bench.browser, task, session.best, known, conversation.room)
        return converse_in_time(
            conversation, _SYSTEM, opening, tools, self._turns, lambda: session.over
        )


class _Session:
    """The patches of one bug's conversations. A model has put `preferred` before the others."""

    def __init__(self, bench: Workbench, tester: PatchTester, earlier: Repair) -> None:
        self.bench = bench
        self.passed: list[Repair] = []
        self.preferred: Patch | None = None
        self.over = False
        self._tester = tester
        self._earlier = earlier
        self._refusals = list(earlier.refusals)
        self._tries = 0

    @property
    def best(self) -> Repair:
        """With all the refusals."""
        repairs = (self._earlier, *self.passed)
        standing = (r for r in repairs if r.patch and not self.bench.is_broken(r.patch))
        best = max(standing, key=lambda each: each.chance, default=Repair())
        return best.replace(refusals=tuple(self._refusals))

    def begin(self) -> None:
        self.over, self._tries, self.bench.patch = False, 0, self.best.patch

    def attempt(self, asked: Edits) -> str:
        try:
            patch = to_patch(self.bench.browser, asked.edits, asked.why)
        except BadEdit as error:
            return str(error)
        self._tries += 1
        self.over = self._tries == _TRIES
        self.bench.patch = patch
        verdict = self._judge(patch)
        if isinstance(verdict, Refused):
            self._refusals.append(f"{verdict}\nIts author said: {patch.why}")
            return self._explained(verdict)
        self.passed.append(Repair(patch=patch, doubt=verdict.doubt, chance=verdict.chance))
        self.bench.verified.add(patch.diff)
        # Where nothing could be measured, another try would learn nothing.
        if not (verdict.doubt and verdict.exercised):
            self.over, self.preferred = True, patch
        return (
            f"It passes, with a doubt: {verdict.doubt}. Lines are numbered as at the head. These "
            "inputs are the project's corpus and near misses of the crash, and many are malformed. "
            "If no well-formed one is affected, call `finish`. Otherwise send a patch that keeps "
            "their behaviour."
        )

    def _judge(self, patch: Patch) -> Evidence | Refused:
        """The search's verifier does not know the inputs that broke patches on the workbench."""
        verdict, bench = self._tester.judge(patch), self.bench
        if not isinstance(verdict, Refused):
            for each in [each for each in bench.counterexamples if each.crashes]:
                if found := bench.verifier.crash(patch, each.harness, each.data):
                    bench.counterexamples += [found] * (not bench.is_broken(patch))
                    return Refused(found.statement, found.reproducer)
        return verdict

    def finish(self, asked: Finish) -> str:
        if asked.prefer_mine and self.passed:
            self.preferred = self.passed[-1].patch
        self.over = self.best.patch is not None
        return "No patch has passed yet."

    def _explained(self, refusal: Refused) -> str:
        parts = [f"Refused: {clip(str(refusal), 4000)}"]
        if refusal.reproducer:
            parts.append(f"The input: {prompt_parts.bytes_shown(refusal.reproducer.data)}")
        if refusal.crash:
            summary = prompt_parts.crash_summary(self.bench.browser.challenge, refusal.crash)
            parts.append(f"With your patch, and numbered as it leaves the files:\n{summary}")
        return "\n".join(parts)
