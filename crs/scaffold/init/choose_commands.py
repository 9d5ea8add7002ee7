"""Tries the candidate commands to build and to test a project until one works."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crs.build.diagnosis.failed_build import explain
from crs.errors import BadInput
from crs.scaffold.init.build_systems import BuildCommands, Candidates, without_failures
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.trial_workspace import TrialWorkspace


def choose_build(
    context: InitContext, trial: TrialWorkspace, builds: Sequence[BuildCommands]
) -> BuildCommands:
    problems = []
    for steps in builds:
        context.writer.write_build(steps)
        if (done := trial.build()).ok:
            context.say("build", f"{steps.system}, in {done.seconds:.0f} s")
            return steps
        problems.append(explain(done, steps.system))
    raise BadInput(
        f"the project does not build: {problems[0]}\nThe sandbox has no network. "
        "Install what it lacks, or give the command that builds its library: --build COMMAND"
    )


def choose_tests(
    context: InitContext, trial: TrialWorkspace, candidates: Candidates, build: BuildCommands
) -> BuildCommands:
    """Write the first test commands that pass. `build` is what built the harnesses."""
    options = context.options
    tests = sorted(candidates.tests, key=lambda steps: steps.system != build.system)
    if options.build:
        # Plain `make` is what did not work.
        tests = [replace(s, compile=build.compile) if s.system == "Make" else s for s in tests]
    if options.test:
        start = next((steps for steps in tests if steps.system == build.system), build)
        tests = [replace(start, system="your command", check=options.test)]
    problems = []
    for steps in tests:
        context.writer.write_tests(steps)
        done = trial.test()
        failed: list[str] = []
        if not done.ok and (fewer := without_failures(steps, done.text)):
            context.writer.write_tests(fewer[0])
            if (again := trial.test()).ok:
                done, (steps, failed) = again, fewer
        if not done.ok:
            problems.append(explain(done, "the run"))
        elif not re.search(r"(?m)^No tests (were found|defined)", done.text):
            context.say("tests", f"`{steps.check.splitlines()[-1]}` passed in {done.seconds:.0f} s")
            if failed:
                context.warn("tests", f"left out, as they fail with no patch: {', '.join(failed)}")
            return steps
    if problems and options.test:
        raise BadInput(f"--test: {problems[0]}")
    why = f"they fail with no patch: {problems[0]}" if problems else "none were found."
    context.warn(
        "tests",
        f"{why}\nPatches will be checked by the harnesses alone, unless you give a command that "
        "passes: --test COMMAND",
    )
    context.writer.write_tests(
        none := BuildCommands("none", check=": # No test passes, or none was found.")
    )
    return none
