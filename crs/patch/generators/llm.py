"""The generator that asks a model. Its patches are verified and ranked like any other."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from crs.challenge.code_browser import Browser, Excerpt, outermost
from crs.domain import Patch
from crs.findings.same_bug import distinct
from crs.llm import prompt_parts
from crs.llm.code_tools import code_tools
from crs.llm.messages import Unavailable
from crs.llm.tool_loop import Conversation, Tool, clip, converse
from crs.patch.generators.llm_edits import BadEdit, Replacement, to_patch
from crs.patch.interfaces import PatchTask, PatchTester, Refused

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_TRIES = 5
_FRAMES = 4
_DEFINITIONS = 30


class Edits(BaseModel):
    """Try a patch."""

    why: str = Field("", description="The cause and the fix, in two plain sentences")
    edits: list[Replacement] = Field(max_length=30)


class Finish(BaseModel):
    """Stand by a patch that has passed, in spite of the doubt about it."""

    reason: str = ""


class LlmGenerator:
    """Asks a model, in one conversation. `outage` is set if that was cut short."""

    name = "model"

    def __init__(self, conversation: Conversation, turns: int) -> None:
        self.outage: Unavailable | None = None
        self._conversation = conversation
        self._turns = turns

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        turns, self._turns = self._turns, 0
        session = _Session(Browser(task.challenge), tester)
        tools = [
            *code_tools(session.browser),
            Tool("patch", Edits, session.attempt, fence="json"),
            Tool("finish", Finish, session.finish),
        ]
        message = _first_message(session.browser, task, self._conversation.room)
        try:
            converse(self._conversation, _SYSTEM, message, tools, turns, lambda: session.over)
        except Unavailable as outage:
            self.outage = outage
        yield from reversed(session.passed)


class _Session:
    def __init__(self, browser: Browser, tester: PatchTester) -> None:
        self.browser = browser
        self.passed: list[Patch] = []
        self.over = False
        self._tester = tester
        self._tries = 0

    def attempt(self, asked: Edits) -> str:
        try:
            patch = to_patch(self.browser, asked.edits, asked.why)
        except BadEdit as error:
            return str(error)
        self._tries += 1
        self.over = self._tries == _TRIES
        verdict = self._tester.judge(patch)
        if isinstance(verdict, Refused):
            return self._explained(verdict)
        self.passed.append(patch)
        # Where nothing could be measured, another try would learn nothing.
        self.over |= not (verdict.doubt and verdict.exercised)
        return (
            f"It passes, with a doubt: {verdict.doubt}. These inputs are the project's corpus and "
            "near misses of the crash. If only those with the bug are affected, call `finish`. "
            "Otherwise send a patch that keeps their behaviour."
        )

    def finish(self, _: Finish) -> str:
        self.over = bool(self.passed)
        return "No patch has passed yet."

    def _explained(self, refusal: Refused) -> str:
        parts = [f"Refused: {clip(str(refusal), 4000)}"]
        if refusal.reproducer:
            parts.append(f"The input: {prompt_parts.bytes_shown(refusal.reproducer.data)}")
        if refusal.crash:
            summary = prompt_parts.crash_summary(self.browser.challenge, refusal.crash)
            parts.append(f"With your patch, and numbered as it leaves the files:\n{summary}")
        return "\n".join(parts)


def _first_message(browser: Browser, task: PatchTask, room: int) -> str:
    challenge, pov = task.challenge, task.reproducers[0]
    commit = next((c for c in task.triage.commits if c.sha == task.blame.commit), None)
    own = prompt_parts.lines_of(browser, commit) if commit else {}
    stack = _on_the_stacks(browser, task)
    changed = prompt_parts.changed_functions(browser, commit) if commit else []
    others = [each for each in outermost([*stack, *changed]) if each not in stack]
    diff = commit and prompt_parts.commit_diff(challenge, commit.source, commit.sha, room // 6)
    seen = distinct(reproducer.crash for reproducer in task.reproducers)
    crashes = [prompt_parts.crash_summary(challenge, crash) for crash in seen]
    used = prompt_parts.listings(browser.used_by([*stack, *others], _DEFINITIONS))
    sections = (
        ("The report", crashes[:3], room),
        ("The input", [prompt_parts.bytes_shown(pov.data)], room),
        ("The guilty commit", [] if diff is None else [diff], room),
        ("Functions on the stack", prompt_parts.marked(stack, own), room * 2 // 5),
        ("Definitions", used, room // 6),
        ("The commit's other code", prompt_parts.marked(others, own), room // 6),
    )
    return "".join(prompt_parts.section(*each) for each in sections)


def _on_the_stacks(browser: Browser, task: PatchTask) -> list[Excerpt]:
    """The innermost frames of all three stacks come first."""
    crash, found = task.reproducers[0].crash, []
    stacks = map(task.challenge.locate, (crash.stack, crash.freed, crash.allocated))
    frames = [pair for stack in stacks for pair in enumerate(stack[:_FRAMES])]
    for _, place in sorted(frames, key=lambda pair: pair[0]):
        if excerpt := browser.function_at(f"{place.source}/{place.path}", place.line):
            found.append(excerpt.around(place.line, prompt_parts.LONGEST_EXCERPT))
    return outermost(found)
