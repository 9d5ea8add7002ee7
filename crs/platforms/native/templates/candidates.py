"""From a bug to patches: load the C code around the crash, and write the best fixes."""

from collections.abc import Iterator

from crs.domain import Patch
from crs.platforms.native.templates.analysis.c_file import CFile
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.ranking import ranked
from crs.platforms.templating.bug import Bug, blamed_code, distinct_crashes, nearest, own_files
from crs.platforms.templating.families import patches

_CANDIDATES = 16
_DEEP_INPUT = 500


def candidates(bug: Bug) -> Iterator[Patch]:
    pov = bug.reproducers[0]
    if pov.crash.kind == "stack-overflow" and len(pov.data) < _DEEP_INPUT:
        return  # So small an input is not nested deeply, and a limit would only hide a loop.
    places = bug.challenge.locate(pov.crash.stack) + bug.challenge.locate(pov.crash.freed)
    for name in dict.fromkeys(filter(None, [bug.blame.source, *(p.source for p in places)])):
        yield from patches(name, ranked(_contexts(bug, name)), _CANDIDATES)


def _contexts(bug: Bug, source: str) -> list[CrashContext]:
    challenge, history = bug.challenge, bug.challenge.sources[source]
    crashes, is_own = distinct_crashes(bug), own_files(bug, source)
    stacks = [
        [
            [p for p in challenge.locate(stack) if p.source == source and is_own(p.path)]
            for stack in (crash.stack, crash.freed, crash.allocated)
        ]
        for crash in crashes
    ]
    guilty, touched = blamed_code(bug, source)
    near = list(dict.fromkeys([*(p.path for own in stacks for s in own for p in s), *guilty]))
    files = nearest(history, near, lambda path: path.endswith((".c", ".h")) and is_own(path))
    program = CProgram([CFile(path, text) for path, text in files.items()])
    return [
        CrashContext.of(program, crash, own, guilty, touched)
        for crash, own in zip(crashes, stacks, strict=True)
    ]
