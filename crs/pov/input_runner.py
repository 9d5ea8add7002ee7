"""Where a model's inputs are made and tried."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from crs.build.manager import BuildFailed, BuildManager
from crs.challenge.code_browser import Browser
from crs.domain import HEAD, BuildSpec, BuildVariant, Reproducer
from crs.errors import BadInput
from crs.platforms.engine import Engine, Observation
from crs.pov.generator_sandbox import generate
from crs.pov.kept_generators import has_more


class RunGenerator(BaseModel):
    """Run Python that makes inputs, and try them on a harness. The code must define `generate()`,
    which returns bytes or yields several. It has the standard library, and no files, processes
    or network.
    """

    code: str
    harness: str = Field("", description="Its name, if there is a choice")


@dataclass(frozen=True)
class InputRunner:
    """Makes inputs with a model's code, and runs them.

    `add_seeds` hands a harness's inputs to the fuzzer. `report` hands on a crash, and answers with
    the commit that it is known to come from, if any. `add_generator` takes a harness, a commit
    and code, for the fuzzer's later rounds.
    """

    builds: BuildManager
    engine: Engine
    browser: Browser
    harnesses: tuple[str, ...]
    add_seeds: Callable[[str, list[bytes]], None]
    report: Callable[[Reproducer], str | None]
    add_generator: Callable[[str, str, str], None]

    def make(self, asked: RunGenerator, harness: str, most: int) -> tuple[str, list[bytes], str]:
        """The harness, its inputs, and what to tell the model of the code's own run."""
        project = self.builds.challenge.project
        try:
            harness = project.harness_id(asked.harness) if asked.harness else harness
        except BadInput:
            harness = ""
        if harness not in self.harnesses:
            names = ", ".join(project.harnesses[key].name for key in self.harnesses)
            return harness, [], f"The harness must be one of: {names}."
        made = generate(self.builds, asked.code, most)
        self.add_seeds(harness, made.inputs)
        remarks = [f"The code {made.problem}."] if made.problem else []
        remarks += [f"It printed:\n{made.output}"] if made.output else []
        remarks += [f"Inputs made: {len(made.inputs)}."]
        return harness, made.inputs, "\n".join(remarks)

    def keep(self, harness: str, commit: str, code: str, made: list[bytes]) -> bool:
        """Hand code to the fuzzer, if it has more inputs than those that it has `made`."""
        if useful := has_more(self.builds, code, made):
            self.add_generator(harness, commit, code)
        return useful

    def observe(self, harness: str, inputs: list[bytes]) -> Observation | None:
        try:
            with self.builds.built(BuildSpec(variant=BuildVariant.COVERAGE)) as workspace:
                return self.engine.observe(workspace, harness, inputs)
        except BuildFailed:
            return None

    def crashers(self, harness: str, inputs: list[bytes]) -> list[bytes]:
        """The smallest input of each distinct crash."""
        with self.builds.built(HEAD) as workspace:
            signatures = self.engine.screen(workspace, harness, inputs)
        pairs = sorted(zip(signatures, inputs, strict=True), key=lambda pair: -len(pair[1]))
        return list({signature: data for signature, data in pairs if signature}.values())
