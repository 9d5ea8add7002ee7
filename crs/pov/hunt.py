"""The agent that writes an input for one suspect commit."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from crs.challenge.browser import Excerpt, outermost
from crs.challenge.replay import witness_of
from crs.code.roles import is_test
from crs.llm import quoting
from crs.llm.loop import Tool, Topic, converse
from crs.llm.reading import reading_tools
from crs.model import HEAD, Commit
from crs.pov.miss import LEGEND, Trace
from crs.pov.rig import Rig, Run

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_INPUTS_PER_RUN = 24
_CRASHES_PER_RUN = 3
_CALLERS_SHOWN = 6


class Coverage(BaseModel):
    """Show which lines of a function the inputs of your last `run` went through."""

    function: str = Field(max_length=200)


class Dismiss(BaseModel):
    """End the work on this commit, because it has no bug that a harness can reach."""

    reason: str


class Ending(NamedTuple):
    words: str
    crashed: bool = False


def hunt(topic: Topic, rig: Rig, commit: Commit, turns: int, found: Callable[[], bool]) -> Ending:
    """`found` says that the commit's bug has turned up some other way. Raises `Unavailable`."""
    state = _Hunt(rig, commit)
    tools = [
        *reading_tools(rig.browser),
        Tool("run", Run, state.run, fence="python"),
        Tool("coverage", Coverage, state.coverage),
        Tool("dismiss", Dismiss, state.dismiss),
    ]
    opening = _opening(rig, commit, state.harness, topic.room)
    converse(topic, _SYSTEM, opening, tools, turns, lambda: bool(state.ending) or found())
    return state.ending or Ending("its bug turned up elsewhere" if found() else "no input crashed")


class _Hunt:
    def __init__(self, rig: Rig, commit: Commit) -> None:
        self.ending: Ending | None = None
        likely = commit.opinion.harness if commit.opinion else None
        self.harness = likely if likely in rig.harnesses else rig.harnesses[0]
        self._rig = rig
        self._commit = commit
        self._trace: Trace | None = None

    def run(self, asked: Run) -> str:
        rig = self._rig
        harness, inputs, remarks = rig.make(asked, self.harness, _INPUTS_PER_RUN)
        if not inputs:
            return remarks
        self.harness = harness
        said = [remarks, f"The first is {quoting.bytes_shown(inputs[0], 300)}."]
        said += self._crashes(rig.crashers(harness, inputs)[:_CRASHES_PER_RUN])
        if self.ending:
            return "\n".join(said)
        seen = rig.observe(harness, inputs)
        self._trace = Trace(rig.browser, seen) if seen and seen.lines else None
        if self._trace is None:
            return "\n".join([*said, "The bug did not show, and there is no coverage to say why."])
        return "\n".join([*said, "The bug did not show.", self._trace.explain(self._suspects())])

    def _crashes(self, inputs: list[bytes]) -> list[str]:
        rig, said = self._rig, []
        replays = rig.lab.replay(HEAD, self.harness, inputs) if inputs else []
        for data, replay in zip(inputs, replays, strict=True):
            if not (witness := witness_of(self.harness, data, replay)):
                continue
            summary = quoting.crash_summary(rig.lab.challenge, witness.crash)
            if rig.report(witness) not in (None, self._commit.sha):
                said.append(f"An input hit a known bug of another commit. Avoid it:\n{summary}")
            elif not (replay.fired and witness.sanitizer):
                said.append(f"An input failed, but not with a listed report:\n{summary}")
            else:
                self.ending = Ending(f"an input fired {witness.crash.title}", crashed=True)
        return said

    def _suspects(self) -> dict[str, list[int]]:
        """The model's own choice of lines first, since the first miss is the one explained."""
        lines: dict[str, list[int]] = {}
        for path, line in self._commit.opinion.lines if self._commit.opinion else ():
            lines.setdefault(path, []).append(line)
        for path, own in quoting.lines_of(self._rig.browser, self._commit).items():
            lines[path] = list(dict.fromkeys([*lines.get(path, ()), *own]))
        return lines

    def coverage(self, asked: Coverage) -> str:
        if self._trace is None:
            return "There is no coverage of a run to show."
        found = self._rig.browser.definitions(asked.function.strip())[:1]
        shown = [self._trace.annotated(each.around(each.first, 200)) for each in found]
        return "\n".join([LEGEND, *shown]) if shown else "No such function was found."

    def dismiss(self, asked: Dismiss) -> str:
        self.ending = Ending(f"dismissed: {' '.join(asked.reason.split())[:300]}")
        return "Noted."


def _opening(rig: Rig, commit: Commit, harness: str, room: int) -> str:
    browser, project = rig.browser, rig.lab.challenge.project
    functions = quoting.changed_functions(browser, commit)
    own = quoting.lines_of(browser, commit)
    callers = _callers(rig, functions)
    others = [project.harnesses[key].name for key in rig.harnesses if key != harness]
    harnesses = [quoting.harness_source(browser, harness, room // 6)]
    harnesses += [f"Other harnesses: {', '.join(others)}"] if others else []
    first_look = []
    if opinion := commit.opinion:
        named = ", ".join(f"{path}:{line}" for path, line in opinion.lines)
        first_look = [f"{opinion.reason} {named}".strip()]
    unreached = [
        f"{path}: {', '.join(map(str, lines[:60]))}"
        for path, numbers in own.items()
        if (lines := sorted(rig.reach.unreached(path).intersection(numbers)))
    ]
    diff = quoting.commit_diff(rig.lab.challenge, commit.source, commit.sha, room // 6)
    used = browser.used_by(functions, 25)
    return "".join(
        (
            quoting.section("The suspect commit", [diff], room),
            quoting.section("A first reading, which may be wrong", first_look, room),
            quoting.section("Its functions today", quoting.marked(functions, own), room // 4),
            quoting.section("Its lines that fuzzing has not run", unreached, room // 30),
            quoting.section("Definitions", quoting.listings(used), room // 9),
            quoting.section("On the way to them", map(quoting.listing, callers), room // 5),
            quoting.section("The harness", harnesses, room),
            quoting.section("Reports that count", project.sanitizers.values(), room),
        )
    )


def _callers(rig: Rig, functions: list[Excerpt]) -> list[Excerpt]:
    """One caller of each, then one of theirs, and so on towards the harness."""
    browser, found = rig.browser, list(functions)
    for excerpt in found:
        function = excerpt.file.function_at(excerpt.last)
        if not function or len(found) >= len(functions) + _CALLERS_SHOWN:
            continue
        for path, line, holder in browser.callers(function.name):
            if holder and browser.split(path) and not is_test(path):
                whole = browser.function_at(path, line)
                if whole and not any(e.path == path and e.first <= line <= e.last for e in found):
                    found.append(whole.around(line, 80))
                break
    return outermost(found[len(functions) :])
