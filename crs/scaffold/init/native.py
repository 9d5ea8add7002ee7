"""A C or C++ project, built by its own build system."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from crs.build.replay.options import read_options
from crs.errors import BadInput
from crs.scaffold.init.build_systems import BuildCommands, candidate_commands
from crs.scaffold.init.choose_commands import first_build, settle_tests
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harnesses import Harness
from crs.scaffold.init.linking import Linker, Stuck
from crs.scaffold.init.trial_workspace import TrialWorkspace


def make_native(job: InitContext, harnesses: Sequence[Harness]) -> None:
    request, draft = job.request, job.draft
    ways = candidate_commands(job.repository, request.system, request.configure)
    builds = (
        [BuildCommands("your command", compile=request.build)] if request.build else ways.builds
    )
    draft.begin()
    draft.describe({harness.name: harness.source(draft.name) for harness in harnesses})
    beside = {str(PurePosixPath(h.path).with_suffix(".options")): h.name for h in harnesses}
    options = {beside[path]: data for path, data in job.repository.read(beside).items()}
    take_options(job, options)
    with job.rehearse() as rehearsal:
        steps = first_build(job, rehearsal, builds)
        linked = _link(job, rehearsal, steps, harnesses)
        tests = settle_tests(job, rehearsal, ways, steps)
    draft.describe({harness.name: harness.source(draft.name) for harness in linked})
    draft.write_build(steps, linked)
    draft.add_packages([*steps.packages, *tests.packages])


def take_options(job: InitContext, files: Mapping[str, bytes]) -> None:
    """Keep each harness's `.options`. The search and every replay read it."""
    for name, data in files.items():
        try:
            read_options(data, "libfuzzer")
        except ValueError as error:
            raise BadInput(f"cannot read {name}.options: {error}") from None
        job.draft.keep({f"{name}.options": data})


def _link(
    job: InitContext, rehearsal: TrialWorkspace, steps: BuildCommands, harnesses: Sequence[Harness]
) -> list[Harness]:
    linker = Linker(job.repository, rehearsal, steps, job.request.flags)
    linked: list[Harness] = []
    for harness in harnesses:
        try:
            line = linker.solve(harness)
        except Stuck as problem:
            if job.request.harnesses or (harness is harnesses[-1] and not linked):
                raise BadInput(f"the harness {harness.path} does not build: {problem}") from None
            job.warn(f"harness {harness.name}", f"{harness.path} is left out: {problem}")
            continue
        if job.runs(rehearsal, harness.name, harness.path):
            linked.append(line)
    if not linked:
        raise BadInput("no harness runs; name one that does: --harness FILE")
    return linked
