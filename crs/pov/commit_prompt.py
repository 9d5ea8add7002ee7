"""What a model is first told of a suspect commit."""

from collections.abc import Sequence

from crs.challenge.code_browser import Browser, Excerpt, outermost
from crs.code.file_roles import is_test
from crs.domain import Commit, CorpusCoverage
from crs.llm import prompt_parts
from crs.llm.prompt_parts import listings, marked, section
from crs.platforms.registry import platform_of
from crs.pov.coverage_feedback import LineCounts
from crs.pov.input_runner import InputRunner

_CALLERS_SHOWN = 5
_CALLEES_SHOWN = 12
_LINES_SHOWN = 80


def likely_harness(runner: InputRunner, commit: Commit) -> str:
    likely = commit.assessment.harness if commit.assessment else None
    return likely if likely and likely in runner.harnesses else runner.harnesses[0]


def measure_reach(runner: InputRunner, commit: Commit, corpus: list[bytes]) -> CorpusCoverage:
    seen = runner.observe(likely_harness(runner, commit), corpus) if corpus else None
    if seen is None:
        return CorpusCoverage()
    counts = LineCounts(runner.browser, seen)
    return CorpusCoverage(
        files=counts.files_run,
        unreached={
            path: tuple(line for line in own if counts.of(path).get(line) == 0)
            for path, own in prompt_parts.lines_of(runner.browser, commit).items()
            if counts.of(path)
        },
    )


def commit_prompt(
    runner: InputRunner, commit: Commit, reach: CorpusCoverage, earlier: Sequence[str], room: int
) -> str:
    browser, project = runner.browser, runner.builds.challenge.project
    functions = prompt_parts.changed_functions(browser, commit)
    own = prompt_parts.lines_of(browser, commit)
    callers = _callers(runner, functions, reach)
    callees = browser.called_by([*functions, *callers[:1]], _CALLEES_SHOWN)
    callees = [each.around(each.first, _LINES_SHOWN) for each in callees if each not in callers]
    harness = likely_harness(runner, commit)
    others = [project.harnesses[key].name for key in runner.harnesses if key != harness]
    harnesses = [harness_prompt(browser, harness, room // 8)]
    harnesses += [f"Other harnesses: {', '.join(others)}"] if others else []
    first_look = []
    if assessment := commit.assessment:
        named = ", ".join(f"{path}:{line}" for path, line in assessment.lines)
        first_look = [
            f"A bug is {assessment.suspicion:.0%} likely. {assessment.reason} {named}".strip()
        ]
    unreached = [
        f"{path}: {', '.join(map(str, lines[:60])) or 'none'}"
        for path, lines in reach.unreached.items()
    ]
    diff = prompt_parts.commit_diff(runner.builds.challenge, commit.source, commit.sha, room // 10)
    used = browser.used_by([*functions, *callees], 25)
    sections = (
        section("The suspect commit", [diff], room),
        section("A first reading, which may be wrong", first_look, room),
        section("Earlier attempts, which may have gone wrong", earlier, room // 10),
        section("Its functions today", marked(functions, own), room // 4),
        section("Its lines that fuzzing has not run", unreached, room // 40),
        section("What they call", listings(callees), room // 6),
        section("Definitions", listings(used), room // 10),
        section("On the way to them", listings(callers), room // 6),
        section("The harness", harnesses, room),
        section("Reports that count", project.sanitizers.values(), room),
    )
    return "".join(sections)


def _callers(runner: InputRunner, functions: list[Excerpt], reach: CorpusCoverage) -> list[Excerpt]:
    """One caller of each, then one of theirs, and so on, among the files that the harness runs."""
    browser, found = runner.browser, list(functions)
    for excerpt in found:
        inner = excerpt.file.function_at(excerpt.last) or excerpt.file.definition_at(excerpt.last)
        if not inner or len(found) >= len(functions) + _CALLERS_SHOWN:
            continue
        for path, line, holder in browser.callers(inner.name):
            runs = path in reach.files if reach.files else browser.split(path) and not is_test(path)
            if holder and runs and (whole := browser.function_at(path, line)):
                if not any(e.path == path and e.first <= line <= e.last for e in found):
                    found.append(whole.around(line, _LINES_SHOWN))
                break
    return outermost(found[len(functions) :])


def harness_prompt(browser: Browser, key: str, room: int) -> str:
    """Its code, and what its platform knows of how it reads an input."""
    source = prompt_parts.harness_source(browser, key, room)
    notes = platform_of(browser.challenge.project).harness_notes(browser, key, source, room)
    return "\n".join([source, *notes])
