"""A C or C++ project, built by the `build.sh` of its OSS-Fuzz folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath

from crs.build.diagnosis.missing_packages import missing_warning
from crs.build.replay.options import read_options
from crs.code.file_roles import lies_with
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, without_comments
from crs.errors import BadInput
from crs.scaffold.init.build_systems import candidate_commands
from crs.scaffold.init.challenge_writer import dropping
from crs.scaffold.init.choose_commands import choose_tests
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harness_files import copies, holds_library
from crs.scaffold.init.harnesses import UNITS, HarnessSource, definition
from crs.scaffold.init.native import copy_options
from crs.scaffold.init.ossfuzz_advice import Omissions, failure
from crs.scaffold.init.ossfuzz_folder import OssFuzzFolder
from crs.scaffold.init.repairs import unknown_flags
from crs.scaffold.init.repository import plain_name
from crs.scaffold.init.trial_workspace import TrialWorkspace

_CODE = (*UNITS, ".h", ".hh", ".hpp", ".sh", ".dict", ".options")
_LARGEST_PROGRAM = 1 << 30
_MOST_DROPPED = 10


def make_from_build_sh(
    context: InitContext, project: OssFuzzFolder, harnesses: Sequence[HarnessSource]
) -> None:
    """`harnesses` are those in the repository. What the script puts in $OUT decides."""
    options, writer = context.options, context.writer
    if "build.sh" not in project.files and not any("build.sh" in step for step in project.steps):
        raise BadInput(f"--oss-fuzz: {project.folder} has no build.sh")
    writer.write_native_template()
    for path, data in project.files.items():
        writer.write(f"src/oss-fuzz/{path}", data)
    harnesses = [replace(h, shared=holds_library(context.repository, h.path)) for h in harnesses]
    shared = [harness.path for harness in harnesses if harness.shared]
    writer.write_harness_files(copies(context.repository, _own_files(context, harnesses), shared))
    writer.write_native_project({"unknown": "src/oss-fuzz/build.sh"})
    for step in project.skipped:
        context.warn("Dockerfile", f"not run: {step[:200]}")
    if warning := missing_warning(project.packages):
        context.warn("Dockerfile", warning)
    with context.trial_workspace() as trial:
        _build(context, project, trial)
        programs = _programs(context, trial)
        _copy_seeds_and_options(context, trial, programs)
        sources = _sources(project, [h.source(writer.name) for h in harnesses], programs)
        sources = {name: path for name, path in sources.items() if context.runs(trial, name, path)}
        if not sources:
            raise BadInput("none of the harnesses that build.sh makes can run an input")
        candidates = candidate_commands(context.repository, options.system, options.configure)
        tests = choose_tests(context, trial, candidates, candidates.builds[0])
    writer.write_native_project(sources)
    writer.add_packages([*project.packages, *tests.packages, "zip"])


def _build(context: InitContext, project: OssFuzzFolder, trial: TrialWorkspace) -> None:
    """The folder is written for another version of clang, whose flags and warnings differ."""
    dropped: tuple[str, ...] = ()
    quiet = False
    while True:
        settings = [*dropping(dropped), *["export ADD_CFLAGS=-w ADD_CXXFLAGS=-w"] * quiet]
        context.writer.write_oss_fuzz_build(project.steps, settings)
        if (done := trial.build()).ok:
            break
        flags = [flag for flag in unknown_flags(done.text) if flag not in dropped]
        if len(dropped) > _MOST_DROPPED or not (flags or (not quiet and "[-Werror" in done.text)):
            raise BadInput(failure(done, Omissions.of(trial), project.packages))
        dropped, quiet = (*dropped, *flags), quiet or "[-Werror" in done.text
    for warning in Omissions.of(trial).warnings():
        context.warn("Dockerfile", warning)
    if dropped:
        context.warn("build", f"left out, as clang lacks them: {' '.join(dropped)}")
    context.say("build", f"build.sh, in {done.seconds:.0f} s")


def _own_files(context: InitContext, harnesses: Sequence[HarnessSource]) -> list[str]:
    """The harnesses, with the helpers and scripts of their folders."""
    apart = (h.path for h in harnesses if not h.shared and lies_with(h.path, h.path))
    folders = {PurePosixPath(path).parent for path in apart}
    return [harness.path for harness in harnesses] + [
        path
        for path in context.repository.sizes
        if path.endswith(_CODE) and PurePosixPath(path).parent in folders
    ]


def _programs(context: InitContext, trial: TrialWorkspace) -> list[str]:
    names = [
        path.name
        for path in sorted((trial.root / "out").iterdir())
        if path.name == plain_name(path.name) and path.lstat().st_mode & 0o100
        if (data := trial.read(path, _LARGEST_PROGRAM)).startswith(b"\x7fELF")
        if LIBFUZZER_ENTRY.encode() in data
    ]
    if not names:
        raise BadInput("build.sh ran, but put no libFuzzer harness in $OUT")
    wanted = [PurePosixPath(word).stem for word in context.options.harnesses]
    if missing := [name for name in wanted if name not in names]:
        raise BadInput(f"--harness: build.sh makes no {missing[0]}, only {', '.join(names)}")
    return wanted or names


def _sources(
    project: OssFuzzFolder, harnesses: Sequence[str], programs: Sequence[str]
) -> Mapping[str, str]:
    """For each program, the harness whose name is most like its own."""
    paths = list(harnesses)
    paths += [
        f"src/oss-fuzz/{path}"
        for path, data in project.files.items()
        if path.endswith(UNITS) and definition(without_comments(decode(data)), LIBFUZZER_ENTRY)
    ]
    stems = {PurePosixPath(path).stem: path for path in paths or ["src/oss-fuzz/build.sh"]}
    return {name: stems[get_close_matches(name, stems, 1, 0)[0]] for name in programs}


def _copy_seeds_and_options(
    context: InitContext, trial: TrialWorkspace, programs: Sequence[str]
) -> None:
    """The search looks under src/ for dictionaries and seeds, so those in $OUT go there."""
    options = {name: data for name in programs if (data := trial.read(f"out/{name}.options"))}
    copy_options(context, options)
    for name in programs:
        words = read_options(options.get(name, b""), "libfuzzer").get("dict", f"{name}.dict")
        for made, kept in ((words, f"{name}.dict"), (f"{name}_seed_corpus.zip",) * 2):
            if data := trial.read(f"out/{made}"):
                context.writer.write(f"src/seeds/{kept}", data)
