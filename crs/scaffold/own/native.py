"""A C or C++ project, built by its own build system."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from crs.engine.options import read_options
from crs.errors import BadInput
from crs.scaffold.own.harnesses import Harness
from crs.scaffold.own.linking import Linker, Stuck
from crs.scaffold.own.rehearsal import Rehearsal, complaint
from crs.scaffold.own.request import Job
from crs.scaffold.own.systems import Steps, ran_no_test, ways_of, without_failures

_REPLAY_OPTIONS = ("rss_limit_mb", "malloc_limit_mb", "timeout")


def make_native(job: Job, harnesses: Sequence[Harness]) -> None:
    request, draft = job.request, job.draft
    builds = ways_of(job.repository, request.system, request.configure).builds
    if request.build:
        builds = [Steps("your command", compile=request.build)]
    draft.begin()
    draft.describe(_sources(harnesses))
    beside = {str(PurePosixPath(h.path).with_suffix(".options")): h.name for h in harnesses}
    options = {beside[path]: data for path, data in job.repository.read(beside).items()}
    take_options(job, options)
    with job.rehearse() as rehearsal:
        steps = _build(job, rehearsal, builds)
        linked = _link(job, rehearsal, steps, harnesses)
        tests = settle_tests(job, rehearsal, steps)
    draft.describe(_sources(linked))
    draft.write_build(steps, linked)
    draft.add_packages([*steps.packages, *tests.packages])


def _sources(harnesses: Sequence[Harness]) -> dict[str, str]:
    return {harness.name: f"src/harnesses/{harness.path}" for harness in harnesses}


def take_options(job: Job, files: Mapping[str, bytes]) -> None:
    """Keep each harness's `.options`, and apply to proofs those that decide what a crash is."""
    more: dict[str, dict[str, str]] = {"libfuzzer": {}, "asan": {}, "ubsan": {}}
    for name, data in files.items():
        try:
            for section, options in more.items():
                options |= read_options(data, section)
        except ValueError as error:
            raise BadInput(f"cannot read {name}.options: {error}") from None
        job.draft.keep({f"{name}.options": data})
    more["asan"].pop("detect_leaks", None)
    limits = {k: v for k, v in more["libfuzzer"].items() if k in _REPLAY_OPTIONS and v.isdigit()}
    job.draft.write_env(
        {
            "FUZZER_CMD_OPTS": "".join(f" -{k}={v}" for k, v in limits.items()),
            "ASAN_OPTIONS": "".join(f":{k}={v}" for k, v in more["asan"].items()),
            "UBSAN_OPTIONS": "".join(f":{k}={v}" for k, v in more["ubsan"].items()),
        }
    )


def _build(job: Job, rehearsal: Rehearsal, builds: Sequence[Steps]) -> Steps:
    problems = []
    for steps in builds:
        job.draft.write_build(steps)
        if (done := rehearsal.build()).ok:
            job.say("build", f"{steps.system}, in {done.seconds:.0f} s")
            return steps
        problems.append(f"{steps.system} {complaint(done)}")
    raise BadInput(
        f"the project does not build in the sandbox, which has no network. {problems[0]}\n"
        "Install what it lacks, or give the command that builds its library: --build COMMAND"
    )


def _link(
    job: Job, rehearsal: Rehearsal, steps: Steps, harnesses: Sequence[Harness]
) -> list[Harness]:
    linker = Linker(job.repository, rehearsal, steps, job.request.flags)
    linked = []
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


def settle_tests(job: Job, rehearsal: Rehearsal, build: Steps | None) -> Steps:
    """Write the first way to test that passes. `build` is how the harnesses' build went."""
    request = job.request
    ways = ways_of(job.repository, request.system, request.configure)
    build = build or ways.builds[0]
    tests = sorted(ways.tests, key=lambda steps: steps.system != build.system)
    if request.test:
        start = next((steps for steps in tests if steps.system == build.system), build)
        tests = [replace(start, system="your command", check=request.test)]
    problems = []
    for steps in tests:
        job.draft.write_tests(steps)
        done, failed = rehearsal.test(), []
        if not done.ok and (fewer := without_failures(steps, done.text)):
            job.draft.write_tests(fewer[0])
            if (again := rehearsal.test()).ok:
                done, (steps, failed) = again, fewer
        if not done.ok:
            problems.append((steps, complaint(done)))
        elif not ran_no_test(done.text):
            job.say("tests", f"`{steps.check.splitlines()[-1]}` passed in {done.seconds:.0f} s")
            if failed:
                job.warn("tests", f"left out, as they fail with no patch: {', '.join(failed)}")
            return steps
    if problems and request.test:
        raise BadInput(f"--test: the command {problems[0][1]}")
    why = f"they fail with no patch. The run {problems[0][1]}" if problems else "none were found."
    job.warn(
        "tests",
        f"{why}\nPatches will be checked by the harnesses alone, unless you give a command that "
        "passes: --test COMMAND",
    )
    job.draft.write_tests(none := Steps("none", check=": # No test passes, or none was found."))
    return none
