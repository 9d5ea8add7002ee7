"""A C or C++ project, built by the `build.sh` of its OSS-Fuzz folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath

from crs.build.diagnosis.failed_build import explain
from crs.build.diagnosis.missing_packages import missing_warning
from crs.build.replay.options import read_options
from crs.code.file_roles import lies_with
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, without_comments
from crs.errors import BadInput
from crs.scaffold.init.build_systems import candidate_commands
from crs.scaffold.init.choose_commands import settle_tests
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harness_files import copies, holds_library
from crs.scaffold.init.harnesses import UNITS, Harness, definition
from crs.scaffold.init.native import take_options
from crs.scaffold.init.ossfuzz_folder import OssFuzz
from crs.scaffold.init.repository import plain_name
from crs.scaffold.init.trial_workspace import TrialWorkspace

_CODE = (*UNITS, ".h", ".hh", ".hpp", ".sh", ".dict", ".options")
_LARGEST_PROGRAM = 1 << 30


def make_scripted(job: InitContext, project: OssFuzz, harnesses: Sequence[Harness]) -> None:
    """`harnesses` are those in the repository. What the script puts in $OUT decides."""
    draft = job.draft
    if "build.sh" not in project.files:
        raise BadInput(f"--oss-fuzz: {project.folder} has no build.sh")
    draft.begin()
    for path, data in project.files.items():
        draft.write(f"src/oss-fuzz/{path}", data)
    harnesses = [replace(h, shared=holds_library(job.repository, h.path)) for h in harnesses]
    shared = [harness.path for harness in harnesses if harness.shared]
    draft.keep(copies(job.repository, _own_files(job, harnesses), shared))
    draft.write_build_script(
        "Runs src/oss-fuzz/build.sh, with what its Dockerfile sets.",
        *(f"export {name}={_expanding(value)}" for name, value in project.env.items()),
        f"oss_fuzz {_expanding(project.workdir)}",
    )
    draft.describe({"unknown": "src/oss-fuzz/build.sh"})
    for step in project.skipped:
        job.warn("Dockerfile", f"not run: {step[:200]}")
    if warning := missing_warning(project.packages):
        job.warn("Dockerfile", warning)
    with job.rehearse() as rehearsal:
        if not (done := rehearsal.build()).ok:
            raise BadInput(f"{explain(done, 'build.sh')}\n{_advice(job, project)}")
        job.say("build", f"build.sh, in {done.seconds:.0f} s")
        programs = _programs(job, rehearsal)
        _take_material(job, rehearsal, programs)
        sources = _sources(project, [h.source(draft.name) for h in harnesses], programs)
        sources = {name: path for name, path in sources.items() if job.runs(rehearsal, name, path)}
        if not sources:
            raise BadInput("none of the harnesses that build.sh makes can run an input")
        ways = candidate_commands(job.repository, job.request.system, job.request.configure)
        tests = settle_tests(job, rehearsal, ways, ways.builds[0])
    draft.describe(sources)
    draft.add_packages([*project.packages, *tests.packages, "zip"])


def _expanding(text: str) -> str:
    """Quoted so that the shell still fills in variables, as Docker does."""
    return '"' + re.sub(r'(["`\\]|\$(?=\())', r"\\\1", text) + '"'


def _own_files(job: InitContext, harnesses: Sequence[Harness]) -> list[str]:
    """The harnesses, with the helpers and scripts of their folders."""
    apart = (h.path for h in harnesses if not h.shared and lies_with(h.path, h.path))
    folders = {PurePosixPath(path).parent for path in apart}
    return [harness.path for harness in harnesses] + [
        path
        for path in job.repository.sizes
        if path.endswith(_CODE) and PurePosixPath(path).parent in folders
    ]


def _advice(job: InitContext, project: OssFuzz) -> str:
    for name, url in project.clones.items():
        if not (job.draft.root / "src" / name).exists():
            return f"The Dockerfile also clones {url}. Give a copy called {name}: --with FOLDER"
    if warning := missing_warning(project.packages):
        return f"Perhaps the cause: {warning}"
    return "The sandbox has no network. Give what the script would download: --with FOLDER"


def _programs(job: InitContext, rehearsal: TrialWorkspace) -> list[str]:
    names = [
        path.name
        for path in sorted((rehearsal.root / "out").iterdir())
        if path.name == plain_name(path.name) and path.lstat().st_mode & 0o100
        if (data := rehearsal.read(path, _LARGEST_PROGRAM)).startswith(b"\x7fELF")
        if LIBFUZZER_ENTRY.encode() in data
    ]
    if not names:
        raise BadInput("build.sh ran, but put no libFuzzer harness in $OUT")
    wanted = [PurePosixPath(word).stem for word in job.request.harnesses]
    if missing := [name for name in wanted if name not in names]:
        raise BadInput(f"--harness: build.sh makes no {missing[0]}, only {', '.join(names)}")
    return wanted or names


def _sources(
    project: OssFuzz, harnesses: Sequence[str], programs: Sequence[str]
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


def _take_material(job: InitContext, rehearsal: TrialWorkspace, programs: Sequence[str]) -> None:
    """The search looks under src/ for dictionaries and seeds, so those in $OUT go there."""
    options = {name: data for name in programs if (data := rehearsal.read(f"out/{name}.options"))}
    take_options(job, options)
    for name in programs:
        words = read_options(options.get(name, b""), "libfuzzer").get("dict", f"{name}.dict")
        for made, kept in ((words, f"{name}.dict"), (f"{name}_seed_corpus.zip",) * 2):
            if data := rehearsal.read(f"out/{made}"):
                job.draft.write(f"src/seeds/{kept}", data)
