"""A Java project that Maven or Gradle builds, with Jazzer harnesses."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from crs.build.diagnosis.failed_build import explain
from crs.code.text import decode, without_comments
from crs.errors import BadInput
from crs.scaffold.init.build_systems import BuildCommands
from crs.scaffold.init.choose_commands import choose_build, choose_tests
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.fuzz_tests import FuzzTest, as_harness, fuzz_tests_in
from crs.scaffold.init.generate_java.generate import generate_harnesses
from crs.scaffold.init.harnesses import HarnessSource
from crs.scaffold.init.java_harnesses import HelperFiles, JavaHarness
from crs.scaffold.init.java_systems import DEPENDENCY_FOLDERS, choose_system, prepare_system
from crs.scaffold.init.native import copy_options
from crs.scaffold.init.ossfuzz_folder import OssFuzzFolder
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.scaffold.java import FAULTS, SANITIZERS, harness_entry, write_java_template
from crs.store import safe_fs

# A workspace opens only on a challenge that lists a harness.
_UNWRITTEN = JavaHarness(HarnessSource("unwritten", "Unwritten.java"), "Unwritten.java")


def make_java(
    context: InitContext,
    sources: Sequence[HarnessSource],
    tests: Sequence[FuzzTest],
    project: OssFuzzFolder | None,
) -> None:
    """With no harness and no usable fuzz test, harnesses are generated."""
    writer = context.writer
    system = choose_system(context)
    harnesses = _given(context, sources, tests, project)
    write_java_template(writer.root, context.settings.maven_url)
    writer.add_scripts(java=True)
    _describe(context, harnesses or [_UNWRITTEN])
    candidates = prepare_system(context, system)
    with context.trial_workspace() as trial:
        steps = choose_build(context, trial, candidates.builds)
        libraries = decode(trial.read("work/harness.libraries")).splitlines()
        linked = [each for each in harnesses if _works(context, trial, steps, each)]
        if harnesses and not linked:
            raise BadInput("no harness builds and runs; name one that does: --harness FILE")
        # The tests come first, since their classes show how the library is called.
        if context.options.tests or not linked:
            choose_tests(context, trial, candidates, steps)
        if not linked:
            works = partial(_works, context, trial, steps)
            linked = generate_harnesses(context, trial, libraries, works)
            context.generated.update(pair for each in linked for pair in each.files.items())
        if not linked:
            raise BadInput(
                "the repository has no harness, and no public method that parses text or bytes "
                "made a good one. Commit a @FuzzTest, or a class with a fuzzerTestOneInput method"
            )
    _write(context, linked, libraries)
    writer.write_build(steps, [each.line for each in linked])


def _given(
    context: InitContext,
    sources: Sequence[HarnessSource],
    tests: Sequence[FuzzTest],
    project: OssFuzzFolder | None,
) -> list[JavaHarness]:
    repository = context.repository
    loose = {path: data for source in sources for path, data in source.files.items()}
    tests = [*tests, *fuzz_tests_in({p: without_comments(decode(d)) for p, d in loose.items()})]
    sources = [s for s in sources if not (s.files and any(t.path == s.path for t in tests))]
    given = loose | (project.files if project else {})
    for test in tests:
        if test.problem:
            context.warn(f"harness {test.name}", f"{test.path} is left out: {test.problem}")
    helpers = HelperFiles(repository, given)
    harnesses = [helpers.complete(source) for source in sources]
    harnesses += [as_harness(test, helpers, repository) for test in tests if not test.problem]
    if context.options.harnesses and tests and not harnesses:
        raise BadInput(f"--harness: {tests[0].name} cannot be used: {tests[0].problem}")
    beside = {h.name: str(PurePosixPath(h.code).with_suffix(".options")) for h in harnesses}
    found = repository.read(set(beside.values())) | given
    copy_options(context, {name: found[path] for name, path in beside.items() if path in found})
    return harnesses


def _works(
    context: InitContext, trial: TrialWorkspace, steps: BuildCommands, harness: JavaHarness
) -> bool:
    context.writer.write_harness_files(harness.files)
    # The project stays as the trial has built it.
    context.writer.write_build(BuildCommands(steps.system), [harness.line])
    if not (done := trial.build()).ok:
        why = explain(done, "javac")
        context.warn(f"harness {harness.name}", f"{harness.code} is left out: {why}")
    return done.ok and context.runs(trial, harness.name, harness.code)


def _write(
    context: InitContext, harnesses: Sequence[JavaHarness], libraries: Sequence[str]
) -> None:
    writer = context.writer
    _describe(context, harnesses)
    kept = {path for harness in harnesses for path in harness.files}
    for file in list(safe_fs.walk(folder := writer.root / "src" / "harnesses")):
        if file.suffix == ".java" and str(file.relative_to(folder)) not in kept:
            file.unlink()
    # java_steps.sh falls back on these at older commits.
    fetched = tuple(f"/src/{name}/" for name in DEPENDENCY_FOLDERS)
    jars = "".join(f"{jar}\n" for jar in dict.fromkeys(libraries) if jar.startswith(fetched))
    writer.write("src/harnesses/libraries", jars)
    for harness in harnesses:
        for seed in harness.seeds:
            writer.write(f"src/seeds/{harness.name}_corpus/{hashlib.sha1(seed).hexdigest()}", seed)


def _describe(context: InitContext, harnesses: Sequence[JavaHarness]) -> None:
    name = context.writer.name
    entries = [
        harness_entry(h.name, f"src/{name if h.line.shared else 'harnesses'}/{h.code}")
        for h in harnesses
    ]
    context.writer.write_project("java", [*SANITIZERS.values(), *FAULTS], entries)
