"""A C or C++ project, built by its own build system."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

from crs.build.replay.options import read_options
from crs.errors import BadInput
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.choose_commands import choose_tests, choose_usable_build
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.generation import INSTRUMENTED, NothingKept, generate
from crs.scaffold.init.harnesses import HarnessSource
from crs.scaffold.init.linking import Linker, LinkFailed
from crs.scaffold.init.trial_workspace import TrialWorkspace


class _NoneWorks(BadInput):
    """The project builds, but none of its harnesses builds and runs."""


def make_native(context: InitContext, harnesses: Sequence[HarnessSource]) -> None:
    """With no harness that works, it generates some, unless the user is after a particular one."""
    try:
        _make(context, harnesses)
    except _NoneWorks as problem:
        options = context.options
        # A pull request that has broken them must not pass on others.
        broke = options.needs_own or (options.base is not None and not options.earlier)
        if not harnesses or options.harnesses or options.flags or broke:
            raise
        context.warn("harnesses", f"{problem}\nGenerating others instead")
        try:
            _make(context, [])
        except BadInput:
            raise problem from None


def _make(context: InitContext, harnesses: Sequence[HarnessSource]) -> None:
    options, writer = context.options, context.writer
    candidates = context.candidates(options.system)
    writer.write_native_template()
    # A challenge cannot be opened with no harness at all.
    listed = harnesses or [HarnessSource("generated", "generated.c")]
    writer.write_native_project({h.name: h.source(writer.name) for h in listed})
    beside = {str(PurePosixPath(h.path).with_suffix(".options")): h.name for h in harnesses}
    files = context.repository.read(beside)
    files |= {path: data for h in harnesses for path, data in h.files.items() if path in beside}
    copy_options(context, {beside[path]: data for path, data in files.items()})
    with context.trial_workspace() as trial:
        trial.variables = {} if harnesses else INSTRUMENTED
        link = partial(_link, context, trial, harnesses)
        try:
            steps, linked = choose_usable_build(context, trial, candidates.builds, link)
        except NothingKept as error:
            raise BadInput(str(error)) from None
        trial.variables = {}
        tests = choose_tests(context, trial, candidates, steps) if options.tests else steps
    if not harnesses:
        context.generated.update({path: data for h in linked for path, data in h.files.items()})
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
    harnesses: Sequence[HarnessSource],
    steps: BuildCommands,
) -> list[HarnessSource]:
    linker = Linker(context.repository, trial, steps, context.options.flags)
    harnesses = harnesses or generate(context, trial, linker)
    linked: list[HarnessSource] = []
    for harness in harnesses:
        try:
            line = linker.solve(harness)
        except LinkFailed as problem:
            if context.options.harnesses or (harness is harnesses[-1] and not linked):
                raise _NoneWorks(f"the harness {harness.path} does not build: {problem}") from None
            context.warn(f"harness {harness.name}", f"{harness.path} is left out: {problem}")
            continue
        if context.runs(trial, harness.name, harness.path):
            linked.append(line)
    if not linked:
        raise _NoneWorks("no harness runs; name one that does: --harness FILE")
    return linked
