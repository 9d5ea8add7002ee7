"""The tools with which a model tries things on the program, at the head or with a patch."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field

from crs.build.manager import BuildFailed, BuildManager
from crs.build.project_tests import Suite, UnusableSuite
from crs.challenge.challenge import Challenge
from crs.challenge.code_browser import Browser
from crs.code.diff import applied, line_after, read_diff
from crs.code.source_file import SourceFile
from crs.code.text import encode
from crs.domain import HEAD, BuildSpec, BuildVariant, Patch, Replay
from crs.errors import BadInput, with_detail
from crs.llm import prompt_parts
from crs.llm.code_tools import no_such_file
from crs.llm.tool_loop import Tool, clip
from crs.patch.generators.llm_counterexamples import Counterexample, InputVerifier
from crs.patch.interfaces import PatchTask, Refused
from crs.platforms.line_values import NoValues, Watch
from crs.platforms.registry import platform_of
from crs.pov.coverage_feedback import CoverageFeedback
from crs.pov.generator_sandbox import generate

A = TypeVar("A", bound=BaseModel)

_INPUTS_PER_RUN = 8
_PASSES_SHOWN = 6
_BUILD = "`patched` has the latest patch, and line numbers as that leaves the files"


class Inputs(BaseModel):
    """The arguments by which a model gives inputs."""

    code: str = Field(
        "",
        description="Python that defines `generate()`, which returns bytes or yields several. It "
        "has the standard library, and the report's input as `POV`. Leave it out to use `POV`",
    )
    harness: str = Field("", description="Its name, if it is not the report's")


class Run(Inputs):
    """Run up to 8 inputs. Shows each one's crash, or how near they came to the faulty line and
    which condition stopped them.
    """

    on: Literal["head", "patched"] = Field(description=_BUILD)
    function: str = Field("", max_length=200, description="One whose line counts to show instead")


class ReadValues(Inputs):
    """Run one input, and show the variables and members at hand just before the statement on a
    line, with the sizes of the objects that pointers lead to. It costs a build.
    """

    on: Literal["head", "patched"] = Field(description=_BUILD)
    path: str = Field(max_length=500)
    line: int


class RunTests(BaseModel):
    """Run the project's tests. `patch` runs them too, but only once all else has passed."""

    on: Literal["head", "patched"] = Field(description=_BUILD)


class Cannot(Exception):
    """A tool cannot do what was asked. The message is for the model."""


def answering(run: Callable[[A], str]) -> Callable[[A], str]:
    """A tool whose `Cannot` is its answer."""

    def tool(asked: A) -> str:
        try:
            return run(asked)
        except Cannot as reason:
            return str(reason)

    return tool


class Workbench:
    """One bug's experiments. `patch` is the latest candidate.

    An input that breaks a patch whose diff is among the `verified` joins the `counterexamples`.
    """

    def __init__(self, builds: BuildManager, task: PatchTask, patch: Patch | None) -> None:
        self._platform = platform_of(task.challenge.project)
        self.browser = Browser(task.challenge)
        self.verifier = InputVerifier(builds, self._platform.engine, task)
        self.patch = patch
        self.verified = {patch.diff} if patch else set[str]()
        self.counterexamples: list[Counterexample] = []
        self.withstood: set[bytes] = set()
        """The inputs that have run clean on a patched build."""
        self._builds = builds
        self._task = task

    @property
    def tools(self) -> list[Tool[Any]]:
        return [
            Tool("run", Run, answering(self.run)),
            Tool("values", ReadValues, answering(self.values)),
        ]

    def is_broken(self, patch: Patch) -> bool:
        return any(each.crashes and each.diff == patch.diff for each in self.counterexamples)

    def inputs(self, asked: Inputs, most: int) -> tuple[str, list[bytes], list[str]]:
        """The harness, at least one input, and remarks on the code's own run. Raises `Cannot`."""
        pov, project = self._task.reproducers[0], self._task.challenge.project
        try:
            harness = project.harness_id(asked.harness) if asked.harness else pov.harness
        except BadInput:
            names = ", ".join(each.name for each in project.harnesses.values())
            raise Cannot(f"The harness must be one of: {names}.") from None
        if not asked.code.strip():
            return harness, [pov.data], []
        made = generate(self._builds, f"POV = {pov.data!r}\n{asked.code}", most)
        remarks = [f"The code {made.problem}."] if made.problem else []
        remarks += [f"It printed:\n{made.output}"] if made.output else []
        if not made.inputs:
            raise Cannot("\n".join([*remarks, "It made no input."]))
        return harness, made.inputs, remarks

    def run(self, asked: Run) -> str:
        patch = self._chosen(asked.on)
        harness, inputs, said = self.inputs(asked, _INPUTS_PER_RUN)
        replays = self.replay(patch, harness, inputs)
        for data, replay in zip(inputs, replays, strict=True):
            said.append(f"{prompt_parts.bytes_shown(data, 120)} {self.outcome(replay)}")
            if patch and not replay.clean:
                said += self.hold_against(patch, harness, data)
        clean = [data for data, replay in zip(inputs, replays, strict=True) if replay.clean]
        if clean and not (patch and self.is_broken(patch)):
            said += self._reach(patch, harness, clean, asked.function)
        return "\n".join(said)

    def replay(self, patch: Patch | None, harness: str, inputs: list[bytes]) -> list[Replay]:
        """Raises `Cannot`."""
        spec = _spec(patch)
        if not (build := self._builds.build(spec)).ok:
            raise Cannot(clip(build.problem, 4000))
        replays = self._builds.replay_cached(spec, harness, inputs)
        if patch:
            self.withstood.update(d for d, r in zip(inputs, replays, strict=True) if r.clean)
        return replays

    def outcome(self, replay: Replay) -> str:
        if replay.crash:
            return f"crashes: {prompt_parts.crash_summary(self._task.challenge, replay.crash)}"
        if replay.fired:
            return f"fires {replay.sanitizers[0]}."
        return "runs clean." if replay.clean else with_detail("could not run", replay.reason)

    def hold_against(self, patch: Patch, harness: str, data: bytes) -> list[str]:
        """Has the verifier judge an input that did not run clean, and gives its answer."""
        if patch.diff not in self.verified or self.is_broken(patch):
            return []
        if found := self.verifier.crash(patch, harness, data):
            self.counterexamples.append(found)
            return [f"So the patch is refused: {found.statement}."]
        if not (found := self.verifier.neighbour(patch, harness, data)):
            return ["That is not held against the patch: it is another bug, or no steady crash."]
        if not any(each.diff == patch.diff for each in self.counterexamples):
            self.counterexamples.append(found)
        return [f"That casts doubt on the patch: {found.statement}."]

    def values(self, asked: ReadValues) -> str:
        patch = self._chosen(asked.on)
        if problem := no_such_file(self.browser, asked.path):
            return problem
        if not (place := self.browser.split(self.browser.resolve(asked.path)[0])):
            return "Values can be read only in the project's own source."
        harness, (data,), said = self.inputs(asked, 1)
        watch = Watch(place, asked.line, harness, data, patch)
        try:
            passes = self._platform.values_at(self._task, self._builds, watch)
        except NoValues as reason:
            return f"Values are not available: {reason}. `run` shows line counts and crashes."
        if not passes:
            return "\n".join([*said, "The input does not reach that statement."])
        said.append("Some of the passes, in order, with the first and the last:")
        for values in (passes[0], *passes[1:][1 - _PASSES_SHOWN :]):
            said.append("- " + "; ".join(f"{name} = {value}" for name, value in values.items()))
        return "\n".join(said)

    def tests(self, asked: RunTests) -> str:
        patch, core_policy = self._chosen(asked.on), self._builds.core_policy
        suite = Suite(self._builds, core_policy.idling)
        try:
            with core_policy.low_priority():
                verdict = suite.judge(_spec(patch))
        except (UnusableSuite, BuildFailed) as reason:
            return clip(str(reason), 4000)
        return verdict.statement if verdict.ok else clip(verdict.reason, 4000)

    def _chosen(self, on: str) -> Patch | None:
        if on == "head":
            return None
        if not self.patch:
            raise Cannot("There is no patch yet.")
        try:
            if self.patch.diff not in self.verified:
                self.verifier.check_without_building(self.patch)
        except Refused as refusal:
            raise Cannot(f"The latest patch is not built, since {refusal}") from None
        return self.patch

    def _reach(
        self, patch: Patch | None, harness: str, inputs: list[bytes], function: str
    ) -> Iterator[str]:
        try:
            with self._builds.built(_spec(patch).replace(variant=BuildVariant.COVERAGE)) as built:
                seen = self._platform.engine.observe(built, harness, inputs)
        except BuildFailed:
            seen = None
        if not (seen and seen.lines):
            yield "There are no line counts to say how far they got."
            return
        browser = _PatchedBrowser(self._task.challenge, patch) if patch else self.browser
        feedback = CoverageFeedback(browser, seen)
        yield "The clean ones together:"
        yield (
            feedback.counts_of(function) if function else feedback.explain(self._faulty_line(patch))
        )

    def _faulty_line(self, patch: Patch | None) -> dict[str, list[int]]:
        lines = {}
        for place in self._task.challenge.locate(self._task.reproducers[0].crash.stack)[:1]:
            diffs = read_diff(patch.diff) if patch and patch.source == place.source else []
            own = (diff for diff in diffs if diff.old_path == place.path)
            lines[f"{place.source}/{place.path}"] = [line_after(own, place.line)]
        return lines


def _spec(patch: Patch | None) -> BuildSpec:
    return BuildSpec(patches=(patch,)) if patch else HEAD


class _PatchedBrowser(Browser):
    """The code as a patch leaves it, which is what its build's line counts refer to."""

    def __init__(self, challenge: Challenge, patch: Patch) -> None:
        super().__init__(challenge)
        self._patched: dict[str, SourceFile] = {}
        for diff in read_diff(patch.diff):
            if file := super().file(path := f"{patch.source}/{diff.old_path}"):
                text = "".join(applied(file.lines, diff.hunks))
                self._patched[path] = challenge.parse(path, encode(text))

    def file(self, path: str) -> SourceFile | None:
        return self._patched.get(path) or super().file(path)
