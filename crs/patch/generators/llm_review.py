"""A model's review of a verified patch, in which it tries to break the patch with an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from crs.build.manager import BuildManager
from crs.domain import REVIEW_CHECK, CheckOutcome, Patch, Repair, Reproducer
from crs.errors import with_detail
from crs.llm.code_tools import code_tools
from crs.llm.messages import Unavailable
from crs.llm.tool_loop import Conversation, Tool
from crs.patch.generators.llm_briefing import briefing
from crs.patch.generators.llm_conversation import converse_in_time
from crs.patch.generators.llm_counterexamples import Counterexample
from crs.patch.generators.llm_workbench import Inputs, Workbench, answering
from crs.patch.interfaces import PatchTask
from crs.platforms.registry import platform_of

_SYSTEM = Path(__file__).with_suffix(".md").read_text()


class Object(Inputs):
    """Give one valid input that the patch treats differently. It is run with and without the
    patch, and counts only if its line counts or its output differ.
    """


class Finish(BaseModel):
    """End the review, having found no input that tells against the patch."""

    reason: str = ""


@dataclass(frozen=True)
class Review:
    """How a review went. `other_bugs` are the inputs that crashed for another reason."""

    check: CheckOutcome
    counterexamples: Sequence[Counterexample]
    other_bugs: Sequence[Reproducer]


def review(
    conversation: Conversation,
    turns: int,
    builds: BuildManager,
    task: PatchTask,
    repair: Repair,
    known: Sequence[Counterexample] = (),
) -> Review:
    """Of `repair`'s patch. If no model answers, its check is one that did not run."""
    assert repair.patch
    bench = Workbench(builds, task, repair.patch)
    session = _Session(bench, task, repair.patch)
    tools = [
        *code_tools(bench.browser),
        *bench.tools,
        Tool("object", Object, answering(session.object)),
        Tool("finish", Finish, session.finish),
    ]
    system = _SYSTEM + platform_of(task.challenge.project).prompt_notes
    opening = briefing(bench.browser, task, repair, known, conversation.room)
    try:
        cut_short = converse_in_time(conversation, system, opening, tools, turns, session.is_over)
    except Unavailable as outage:
        cut_short = str(outage)
    return Review(_check(bench, cut_short), bench.counterexamples, bench.verifier.other_bugs)


def _check(bench: Workbench, cut_short: str | None) -> CheckOutcome:
    if bench.counterexamples:
        crashes = any(each.crashes or each.neighbouring for each in bench.counterexamples)
        how = "crashes" if crashes else "runs differently"
        return CheckOutcome.failed(REVIEW_CHECK, f"an input from a model's review {how} with it")
    if count := len(bench.withstood):
        statement = f"runs clean on inputs from a model's review ({count})"
        return CheckOutcome(name=REVIEW_CHECK, statement=statement)
    statement = with_detail("a model's review tried no input on it", cut_short or "")
    return CheckOutcome.not_run(REVIEW_CHECK, statement)


class _Session:
    def __init__(self, bench: Workbench, task: PatchTask, patch: Patch) -> None:
        self._bench = bench
        self._harnesses = {reproducer.harness for reproducer in task.reproducers}
        self._patch = patch
        self._finished = False

    def is_over(self) -> bool:
        return self._finished or bool(self._bench.counterexamples)

    def object(self, asked: Object) -> str:
        bench, patch = self._bench, self._patch
        harness, (data,), said = bench.inputs(asked, 1)
        (before,), (after,) = (bench.replay(each, harness, [data]) for each in (None, patch))
        if not after.clean:
            said.append(f"With the patch it {bench.outcome(after)}")
            said += bench.hold_against(patch, harness, data)
        elif not before.clean:
            said.append(f"It is not valid. Without the patch it {bench.outcome(before)}")
        elif harness not in self._harnesses:
            said.append("Behaviour is compared only on a harness that shows the bug.")
        elif found := bench.verifier.difference(patch, harness, data):
            bench.counterexamples.append(found)
            said.append(f"That counts: {found.statement}.")
        else:
            said.append("That does not count: no difference was seen in line counts or output.")
        return "\n".join(said)

    def finish(self, _: Finish) -> str:
        self._finished = True
        return "Noted."
