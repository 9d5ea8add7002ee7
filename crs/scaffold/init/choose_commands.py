"""Tries the candidate commands to build and to test a project until one works."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from crs.build.diagnosis.failed_build import explain
from crs.build.project_tests.results import listed
from crs.errors import BadInput, headline
from crs.scaffold.init.build_systems import (
    GIVEN,
    NO_SYSTEM,
    RUN_PROGRAMS,
    TRACK_DEPENDENCIES,
    BuildCommands,
    Candidates,
    own_units,
)
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harnesses import UNITS
from crs.scaffold.init.java_tests import try_java_tests
from crs.scaffold.init.project_tests.candidates import other_candidates
from crs.scaffold.init.project_tests.search import Found, Search
from crs.scaffold.init.project_tests.trap import Trap
from crs.scaffold.init.repairs import PAST_ERRORS, past_errors, unknown_flags, with_hint
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.store import safe_fs

_WIDTH = 100
_CONFIGURED = "work/harness.stamp"
_NO_TESTS = BuildCommands("none", check=": # No test passes, or none was found.")
_REFETCH = "If a dependency is new, download it: --fetch"
T = TypeVar("T")


def choose_build(
    context: InitContext, trial: TrialWorkspace, builds: Sequence[BuildCommands]
) -> BuildCommands:
    """The first that builds."""
    return choose_usable_build(context, trial, builds, lambda steps: None)[0]


def choose_usable_build(
    context: InitContext,
    trial: TrialWorkspace,
    builds: Sequence[BuildCommands],
    use: Callable[[BuildCommands], T],
) -> tuple[BuildCommands, T]:
    """The first build for which `use`, such as linking harnesses, raises no `BadInput`."""
    problems: list[str] = []
    refusals: list[BadInput] = []
    copies = context.writer.root / "src" / "harnesses"
    before = set(safe_fs.walk(copies))
    for steps, seconds in _builds(context, trial, builds, problems):
        context.say("build", f"{steps.system}, in {seconds:.0f} s")
        in_part = problems and (steps == NO_SYSTEM or steps.compile.startswith(PAST_ERRORS))
        try:
            result = use(steps)
        except BadInput as error:
            refusals += [] if in_part else [error]
            # To the next build, one of these may be a file of the library.
            for path in set(safe_fs.walk(copies)) - before:
                safe_fs.remove(path)
            continue
        if in_part:
            context.warn("build", f"only a part of the project builds: {headline(problems[0])}")
        if steps.dropped:
            context.warn("build", f"left out, as clang lacks them: {' '.join(steps.dropped)}")
        return steps, result
    if refusals:
        raise refusals[0]
    advice = "Install what it lacks, or give the command that builds its library: --build COMMAND"
    raise BadInput(
        f"the project does not build: {problems[0]}\nThe sandbox has no network. "
        + (_REFETCH if context.writer.java and not context.options.fetch else advice)
    )


def _builds(
    context: InitContext,
    trial: TrialWorkspace,
    builds: Sequence[BuildCommands],
    problems: list[str],
) -> Iterator[tuple[BuildCommands, float]]:
    """Each system's first build that works, and then those that work in part."""
    options, native = context.options, not context.writer.java
    queue = list(dict.fromkeys(builds))
    last_resorts: list[BuildCommands] = []
    unasked = native and not (options.system or options.build or options.configure)
    bare = [NO_SYSTEM] if unasked and NO_SYSTEM not in queue else []
    while waiting := queue or last_resorts or bare:
        context.writer.write_build(steps := waiting.pop(0))
        if steps == NO_SYSTEM:  # It would otherwise start from what Make has left.
            safe_fs.remove(safe_fs.inside(trial.root, _CONFIGURED))
        done = trial.build()
        compiled = native and bool(trial.read("work/harness.commands"))
        if done.ok or done.ending != "exited":
            queue, last_resorts = (
                [each for each in kind if each.system != steps.system]
                for kind in (queue, last_resorts)
            )
        if not done.ok:
            problems.append(explain(done, steps.system))
        # A default target may only print help.
        elif native and queue and not compiled and own_units(context.repository):
            last_resorts.append(steps)
        else:
            yield steps, done.seconds
        if done.ok or done.ending != "exited" or not native:
            continue
        if flags := [flag for flag in unknown_flags(done.text) if flag not in steps.dropped]:
            queue.insert(0, replace(steps, dropped=(*steps.dropped, *flags)))
        elif not trial.read(_CONFIGURED):
            queue[:0] = filter(None, [with_hint(steps, done.text)])
        elif steps.system != GIVEN and past_errors(steps) != steps:
            last_resorts.append(past_errors(steps))


def choose_tests(
    context: InitContext, trial: TrialWorkspace, candidates: Candidates, build: BuildCommands
) -> BuildCommands:
    """Write the first test commands that pass. `build` is what built the harnesses."""
    options = context.options
    tests = sorted(candidates.tests, key=lambda steps: steps.system != build.system)
    if options.build:
        # Plain `make` is what did not work.
        tests = [replace(s, compile=build.compile) if s.system == "Make" else s for s in tests]
    start = next((steps for steps in tests if steps.system == build.system), build)
    if options.test:
        tests = [replace(start, system=GIVEN, check=options.test)]
    if context.writer.java:
        found, why = _java_tests(context, trial, tests)
    else:
        found, why = _native_tests(context, trial, tests, start)
    if not found and options.test:
        raise BadInput(f"--test: {why}")
    context.writer.write_tests(steps := found.steps if found else _NO_TESTS)
    if not found:
        context.warn(
            "tests",
            f"{why}\nPatches will be checked by the harnesses alone, unless you give a command "
            "that passes: --test COMMAND",
        )
        return steps
    source = f", from {steps.system}" if steps.system in context.repository.sizes else ""
    compiler = ", with the project's own compiler" * steps.own_compiler
    shown = textwrap.shorten(steps.shown, _WIDTH, placeholder=" ...")
    context.say("tests", f"`{shown}` passed in {found.seconds:.0f} s{source}{compiler}")
    if found.failed:
        context.warn("tests", f"left out, as they fail with no patch: {listed(found.failed, 20)}")
    return replace(steps, packages=(*steps.packages, *["g++"] * steps.own_compiler))


def _java_tests(
    context: InitContext, trial: TrialWorkspace, tests: Sequence[BuildCommands]
) -> tuple[Found | None, str]:
    problems = []
    for steps in tests:
        context.writer.write_tests(steps)
        if (tried := try_java_tests(trial)).usable:
            return Found(steps, tried.done.seconds, tried.failed), ""
        advice = "" if context.options.fetch else f"\n{_REFETCH}"
        problems.append(f"they fail with no patch: {explain(tried.done, 'the run')}{advice}")
    return None, problems[0] if problems else "none were found."


def _native_tests(
    context: InitContext,
    trial: TrialWorkspace,
    tests: Sequence[BuildCommands],
    built: BuildCommands,
) -> tuple[Found | None, str]:
    """The tests, or else why there are none."""
    given, guesses = context.options.test, []
    if not given:
        built = replace(built, dropped=(), fresh=built.compile.startswith(PAST_ERRORS))
        guesses = other_candidates(context.repository, built)
        # Last, since a program that is named like a test may only be a test's helper.
        builds = [s for s in (*tests, *guesses, built) if s.compile != ":" and not s.fresh]
        if any("test" in p.lower() and p.endswith(UNITS) for p in context.repository.sizes):
            guesses += {s.build: replace(s, check=RUN_PROGRAMS) for s in builds}.values()
    search = Search(Trap(context.repository, trial), context.settings.tests_timeout)
    found = search.first(tests, guesses)
    if not found and given and search.refusals:
        context.warn("tests", f"{search.refusals[0].reason}, so it may accept any patch")
        found = search.refusals[0].found
    if found:
        # Rules that were written by hand may not rebuild a test for a patch.
        system = built.system if given else found.steps.system
        fresh = found.steps.fresh or system not in TRACK_DEPENDENCIES
        return replace(found, steps=replace(found.steps, fresh=fresh)), ""
    if search.problems:
        why = search.problems[0] if given else f"they fail with no patch: {search.problems[0]}"
    else:
        why = "none were found."
        told = [each.reason for each in search.refusals if each.found.steps.shown != RUN_PROGRAMS]
        why += "".join(f" {reason}." for reason in told[:1])
    if search.out_of_time:
        why += "\nThe search ran out of time. CRS_TESTS_TIMEOUT gives it more."
    return None, why
