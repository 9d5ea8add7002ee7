"""A C or C++ project, built by its own build system."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from crs.build.replay.options import read_options
from crs.errors import BadInput
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.choose_commands import choose_tests, choose_usable_build
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harnesses import HarnessSource
from crs.scaffold.init.linking import Linker, LinkFailed
from crs.scaffold.init.trial_workspace import TrialWorkspace


def make_native(context: InitContext, harnesses: Sequence[HarnessSource]) -> None:
    options, writer = context.options, context.writer
    candidates = context.candidates(options.system)
    writer.write_native_template()
    writer.write_native_project({h.name: h.source(writer.name) for h in harnesses})
    beside = {str(PurePosixPath(h.path).with_suffix(".options")): h.name for h in harnesses}
    files = {beside[path]: data for path, data in context.repository.read(beside).items()}
    copy_options(context, files)
    with context.trial_workspace() as trial:
        steps, linked = choose_usable_build(
            context, trial, candidates.builds, lambda steps: _link(context, trial, steps, harnesses)
        )
        tests = choose_tests(context, trial, candidates, steps)
    writer.write_native_project({h.name: h.source(writer.name) for h in linked})
    writer.write_build(steps, linked)
    writer.add_packages([*steps.packages, *tests.packages])


def copy_options(context: InitContext, files: Mapping[str, bytes]) -> None:
    """Keep each harness's `.options`. The search and every replay read it."""
    for name, data in files.items():
        try:
            read_options(data, "libfuzzer")
        except ValueError as error:
            raise BadInput(f"cannot read {name}.options: {error}") from None
        context.writer.write_harness_files({f"{name}.options": data})


def _link(
    context: InitContext,
    trial: TrialWorkspace,
    steps: BuildCommands,
    harnesses: Sequence[HarnessSource],
) -> list[HarnessSource]:
    linker = Linker(context.repository, trial, steps, context.options.flags)
    linked: list[HarnessSource] = []
    for harness in harnesses:
        try:
            line = linker.solve(harness)
        except LinkFailed as problem:
            if context.options.harnesses or (harness is harnesses[-1] and not linked):
                raise BadInput(f"the harness {harness.path} does not build: {problem}") from None
            context.warn(f"harness {harness.name}", f"{harness.path} is left out: {problem}")
            continue
        if context.runs(trial, harness.name, harness.path):
            linked.append(line)
    if not linked:
        raise BadInput("no harness runs; name one that does: --harness FILE")
    return linked
