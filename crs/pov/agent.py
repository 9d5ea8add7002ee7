"""The LLM agent that writes a PoV for one suspect commit."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from crs.build.replay.run import reproducer_of
from crs.domain import HEAD, Commit, CorpusCoverage
from crs.errors import with_detail
from crs.llm import prompt_parts
from crs.llm.code_tools import code_tools
from crs.llm.tool_loop import Conversation, Tool, converse
from crs.platforms.engine import Observation
from crs.platforms.registry import platform_of
from crs.pov.commit_prompt import commit_prompt, likely_harness
from crs.pov.coverage_feedback import CoverageFeedback, without_listings
from crs.pov.input_runner import InputRunner, RunGenerator

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_INPUTS_PER_RUN = 24
_CRASHES_PER_RUN = 3
_NOTES_CHARACTERS = 600


class Fuzz(RunGenerator):
    """Like `run`, and the fuzzer then keeps the code, to run it with new seeds in later rounds.
    `generate()` should yield for ever, keep all that the way to the commit needs, and draw the rest
    with the `random` module, unseeded. It replaces the code of your last `fuzz`.
    """


class Coverage(BaseModel):
    """Show which lines of a function the inputs of your last `run` went through."""

    function: str = Field(max_length=200)


class Dismiss(BaseModel):
    """End the work on this commit, because it has no bug that a harness can reach."""

    reason: str


class PovOutcome(NamedTuple):
    """How the work on one commit ended. `notes` tell a later attempt how far it got."""

    summary: str
    ending: Literal["crashed", "dismissed", "missed", "refused", "found elsewhere"]
    notes: str = ""

    @property
    def crashed(self) -> bool:
        return self.ending == "crashed"


def write_pov(
    conversation: Conversation,
    runner: InputRunner,
    commit: Commit,
    reach: CorpusCoverage,
    turns: int,
    found: Callable[[], bool],
    earlier: Sequence[str] = (),
) -> PovOutcome:
    """`found` says that the commit's bug has turned up some other way. Raises `Unavailable`.

    `earlier` has the notes of the attempts that failed.
    """
    state = _AgentTools(runner, commit)
    tools = [
        *code_tools(runner.browser),
        Tool("run", RunGenerator, state.run, fence="python"),
        Tool("fuzz", Fuzz, state.fuzz),
        Tool("coverage", Coverage, state.coverage),
        Tool("dismiss", Dismiss, state.dismiss),
    ]
    opening = commit_prompt(runner, commit, reach, earlier, conversation.room)
    system = _SYSTEM.format(reporting=platform_of(runner.builds.challenge.project).prompt_notes)
    refusal = converse(
        conversation, system, opening, tools, turns, lambda: bool(state.outcome) or found()
    )
    if state.outcome:
        return state.outcome
    if refusal:
        return PovOutcome(refusal, "refused")
    if found():
        return PovOutcome("its bug turned up elsewhere", "found elsewhere")
    return PovOutcome("no input crashed", "missed", f"No input crashed. {state.progress}".strip())


class _AgentTools:
    def __init__(self, runner: InputRunner, commit: Commit) -> None:
        self.outcome: PovOutcome | None = None
        self.harness = likely_harness(runner, commit)
        self.progress = ""
        self._runner = runner
        self._commit = commit
        self._feedback: CoverageFeedback | None = None

    def run(self, asked: RunGenerator) -> str:
        harness, inputs, remarks = self._runner.make(asked, self.harness, _INPUTS_PER_RUN)
        return self._try(harness, inputs, remarks) if inputs else remarks

    def fuzz(self, asked: Fuzz) -> str:
        harness, inputs, remarks = self._runner.make(asked, self.harness, _INPUTS_PER_RUN)
        if not inputs:
            return f"The fuzzer has not kept it.\n{remarks}"
        said = self._try(harness, inputs, remarks)
        if self.outcome:
            return said
        if self._runner.keep(harness, self._commit.sha, asked.code, inputs):
            return f"The fuzzer has kept it. Its first inputs were tried now.\n{said}"
        return f"The fuzzer has not kept it, since it makes no inputs but these.\n{said}"

    def _try(self, harness: str, inputs: list[bytes], remarks: str) -> str:
        runner, self.harness = self._runner, harness
        said = [remarks, f"The first is {prompt_parts.bytes_shown(inputs[0], 300)}."]
        crashers = runner.crashers(harness, inputs)
        said += self._crashes(crashers[:_CRASHES_PER_RUN])
        if self.outcome:
            return "\n".join(said)
        seen = runner.observe(harness, inputs)
        if seen and seen.crashed and not crashers:
            # A stock build may be one that only its own `run_pov` can start, as a kernel's is.
            said += self._crashes([inputs[n] for n in sorted(seen.crashed)[:_CRASHES_PER_RUN]])
        return "\n".join(said if self.outcome else [*said, *self._explain_miss(seen, len(inputs))])

    def _explain_miss(self, seen: Observation | None, tried: int) -> Iterator[str]:
        self._feedback = None
        if seen is None:
            yield "The bug did not show, and there is no coverage to say why."
            return
        yield "The bug did not show."
        for how, lost in (("crashed", seen.crashed), ("hung", seen.hung)):
            if lost:
                yield f"{len(lost)} of the {tried} inputs {how}, and left no line counts."
        if len(seen.crashed | seen.hung) < tried:
            self._feedback = CoverageFeedback(self._runner.browser, seen)
            explained = self._feedback.explain(self._suspects())
            self.progress = without_listings(explained)[:_NOTES_CHARACTERS]
            yield explained

    def _crashes(self, inputs: list[bytes]) -> list[str]:
        runner, said = self._runner, []
        replays = runner.builds.replay(HEAD, self.harness, inputs) if inputs else []
        for data, replay in zip(inputs, replays, strict=True):
            if not (reproducer := reproducer_of(self.harness, data, replay)):
                continue
            summary = prompt_parts.crash_summary(runner.builds.challenge, reproducer.crash)
            if runner.report(reproducer) not in (None, self._commit.sha):
                said.append(f"An input hit a known bug of another commit. Avoid it:\n{summary}")
            elif not (replay.fired and reproducer.sanitizer):
                said.append(f"An input failed, but not with a listed report:\n{summary}")
            else:
                self.outcome = PovOutcome(f"an input fired {reproducer.crash.title}", "crashed")
        return said

    def _suspects(self) -> dict[str, list[int]]:
        """The model's own choice of lines first, since the first miss is the one explained."""
        lines: dict[str, list[int]] = {}
        for path, line in self._commit.assessment.lines if self._commit.assessment else ():
            lines.setdefault(path, []).append(line)
        for path, own in prompt_parts.lines_of(self._runner.browser, self._commit).items():
            lines[path] = list(dict.fromkeys([*lines.get(path, ()), *own]))
        return lines

    def coverage(self, asked: Coverage) -> str:
        if self._feedback is None:
            return "There is no coverage of a run to show."
        return self._feedback.counts_of(asked.function)

    def dismiss(self, asked: Dismiss) -> str:
        summary = with_detail("dismissed", " ".join(asked.reason.split())[:300])
        self.outcome = PovOutcome(summary, "dismissed", f"It was {summary}")
        return "Noted."
