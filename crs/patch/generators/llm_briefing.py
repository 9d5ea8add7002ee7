"""The opening message about a bug: the report, the code, and what repair has found so far."""

from collections.abc import Iterator, Sequence

from crs.challenge.code_browser import Browser, Excerpt, outermost
from crs.code.text import printable
from crs.domain import CheckResult, Repair
from crs.llm import prompt_parts
from crs.llm.tool_loop import clip
from crs.patch.generators.llm_counterexamples import Counterexample
from crs.patch.interfaces import PatchTask
from crs.platforms.registry import platform_of

_FRAMES = 4
_ROUTES = 3
_DEFINITIONS = 30
_REFUSAL_CHARS = 600


def briefing(
    browser: Browser,
    task: PatchTask,
    earlier: Repair,
    counterexamples: Sequence[Counterexample],
    room: int,
) -> str:
    """A long message is cut at its end, so what a tool can fetch comes last."""
    challenge, pov = task.challenge, task.reproducers[0]
    commit = next((c for c in task.triage.commits if c.sha == task.blame.commit), None)
    own = prompt_parts.lines_of(browser, commit) if commit else {}
    stack = _on_the_stacks(browser, task)
    changed = prompt_parts.changed_functions(browser, commit) if commit else []
    others = [each for each in outermost([*stack, *changed]) if each not in stack]
    diff = commit and prompt_parts.commit_diff(challenge, commit.source, commit.sha, room // 6)
    report, *routes = dict.fromkeys(
        prompt_parts.crash_summary(challenge, each.crash) for each in task.reproducers
    )
    used = prompt_parts.listings(browser.used_by([*stack, *others], _DEFINITIONS))
    refusals = (f"- {clip(each, _REFUSAL_CHARS)}" for each in reversed(earlier.refusals))
    harness = prompt_parts.harness_source(browser, pov.harness, room // 12)
    notes = platform_of(challenge.project).harness_notes(browser, pov.harness, harness, room // 12)
    sections = (
        ("The report", [report], room),
        ("The input", [prompt_parts.bytes_shown(pov.data)], room),
        ("The same bug, from other inputs", routes[:_ROUTES], room // 12),
        ("The best patch so far", _patch(earlier, room // 6), room),
        ("Inputs that told against patches", map(_told, counterexamples), room // 8),
        ("Why other patches were refused", refusals, room // 12),
        ("The guilty commit", [] if diff is None else [diff], room),
        ("Functions on the stack", prompt_parts.marked(stack, own), room * 2 // 5),
        ("Definitions", used, room // 6),
        ("The harness", [harness, *notes], room // 6),
        ("The commit's other code", prompt_parts.marked(others, own), room // 6),
    )
    return "".join(prompt_parts.section(*each) for each in sections)


def _patch(repair: Repair, room: int) -> Iterator[str]:
    if patch := repair.patch:
        yield _diff(patch.diff, room)
        if patch.why:
            yield f"Its explanation: {patch.why}"
        if passed := [c.statement for c in repair.checks if c.result is CheckResult.PASSED]:
            yield f"It {'; '.join(passed)}."
        if repair.doubt:
            yield f"The doubt about it: {repair.doubt}."


def _told(each: Counterexample) -> str:
    data = prompt_parts.bytes_shown(each.data, 300)
    return f"{_diff(each.diff, 1200)}\nWith {data}: {each.statement}."


def _diff(text: str, room: int) -> str:
    return f"<diff>\n{clip(printable(text).rstrip(), room)}\n</diff>"


def _on_the_stacks(browser: Browser, task: PatchTask) -> list[Excerpt]:
    """The innermost frames of all three stacks come first."""
    crash, found = task.reproducers[0].crash, []
    stacks = map(task.challenge.locate, (crash.stack, crash.freed, crash.allocated))
    frames = [pair for stack in stacks for pair in enumerate(stack[:_FRAMES])]
    for _, place in sorted(frames, key=lambda pair: pair[0]):
        if excerpt := browser.function_at(f"{place.source}/{place.path}", place.line):
            found.append(excerpt.around(place.line, prompt_parts.LONGEST_EXCERPT))
    return outermost(found)
