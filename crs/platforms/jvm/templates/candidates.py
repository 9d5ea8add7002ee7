"""From a bug to patches: load the Java code and what documents it, and write the best fixes."""

import re
from collections.abc import Iterator

from crs.code.text import decode
from crs.model import Patch
from crs.platforms.jvm.templates.crash_context import CrashContext, Site
from crs.platforms.jvm.templates.program import Program
from crs.platforms.jvm.templates.ranking import ranked
from crs.platforms.templating.bug import Bug
from crs.platforms.templating.candidates import distinct_crashes, guilt, nearest, own_files, patches
from crs.store.trees import read_file
from crs.vcs.history import History

_CANDIDATES = 12
_FRAMES = 40
_PAPER = re.compile(r"(?i)\.(md|rst|adoc|txt|apt|sql)$|(^|/)readme$")
_LARGEST_PAPER = 1 << 18


def candidates(bug: Bug) -> Iterator[Patch]:
    places = bug.challenge.locate(bug.reproducers[0].crash.stack)
    for name in dict.fromkeys(place.source for place in places):
        yield from patches(name, ranked(contexts(bug, name)), _CANDIDATES)


def contexts(bug: Bug, source: str) -> list[CrashContext]:
    challenge, history = bug.challenge, bug.challenge.sources[source]
    crashes, is_own = distinct_crashes(bug), own_files(bug, source)

    def is_code(path: str) -> bool:
        return path.endswith(".java") and is_own(path)

    stacks = [
        [p for p in challenge.locate(crash.stack[:_FRAMES]) if p.source == source]
        for crash in crashes
    ]
    guilty, _ = guilt(bug, source)
    near = list(dict.fromkeys([*(place.path for stack in stacks for place in stack), *guilty]))
    files = nearest(history, near, lambda path: path.endswith(".java") or bool(_PAPER.search(path)))
    program = Program({path: data for path, data in files.items() if is_code(path)})
    papers = {
        path: decode(data)
        for path, data in files.items()
        if not is_code(path) and len(data) < _LARGEST_PAPER
    }
    entry = challenge.project.harnesses[bug.reproducers[0].harness].source
    harness = decode(read_file(challenge.root / entry, _LARGEST_PAPER) or b"") if entry else ""
    story, added = _commit(history, bug.blame.commit)
    sites = [
        [Site(program.units[p.path], p.line) for p in stack if p.path in program.units]
        for stack in stacks
    ]
    return [
        CrashContext(program, crash, stack, guilty, story, papers, harness, added)
        for crash, stack in zip(crashes, sites, strict=True)
    ]


def _commit(history: History, commit: str | None) -> tuple[str, str]:
    """Its message, and the text that it added."""
    if not (commit and history.parents.get(commit)):
        return "", ""
    diffs = history.diff(history.parents[commit][0], commit)
    added = "".join(line for diff in diffs for hunk in diff.hunks for line in hunk.added)
    return history.git("log", "-1", "--format=%B", commit), added
