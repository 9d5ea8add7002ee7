"""From a bug to patches: load the Java code and what documents it, and write the best fixes."""

import re
from collections.abc import Iterator

from crs.code.text import decode
from crs.domain import Patch
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext, CrashSite
from crs.platforms.jvm.templates.analysis.symbols import JavaProgram
from crs.platforms.jvm.templates.ranking import ranked
from crs.platforms.templating.bug import Bug, blamed_code, distinct_crashes, nearest, own_files
from crs.platforms.templating.families import patches
from crs.store.safe_fs import read_file
from crs.vcs.history import History

_CANDIDATES = 12
_FRAMES = 40
_DOCUMENT = re.compile(r"(?i)\.(md|rst|adoc|txt|apt|sql)$|(^|/)readme$")
_LARGEST_DOCUMENT = 1 << 18


def candidates(bug: Bug) -> Iterator[Patch]:
    places = bug.challenge.locate(bug.reproducers[0].crash.stack)
    for name in dict.fromkeys(place.source for place in places):
        yield from patches(name, ranked(_contexts(bug, name)), _CANDIDATES)


def _contexts(bug: Bug, source: str) -> list[CrashContext]:
    challenge, history = bug.challenge, bug.challenge.sources[source]
    crashes, is_own = distinct_crashes(bug), own_files(bug, source)

    def is_code(path: str) -> bool:
        return path.endswith(".java") and is_own(path)

    stacks = [
        [p for p in challenge.locate(crash.stack[:_FRAMES]) if p.source == source]
        for crash in crashes
    ]
    guilty, _ = blamed_code(bug, source)
    near = list(dict.fromkeys([*(place.path for stack in stacks for place in stack), *guilty]))
    files = nearest(
        history, near, lambda path: path.endswith(".java") or bool(_DOCUMENT.search(path))
    )
    program = JavaProgram({path: text for path, text in files.items() if is_code(path)})
    documents = {
        p: text for p, text in files.items() if not is_code(p) and len(text) < _LARGEST_DOCUMENT
    }
    entry = challenge.project.harnesses[bug.reproducers[0].harness].source
    harness = decode(read_file(challenge.root / entry, _LARGEST_DOCUMENT) or b"") if entry else ""
    commit_message, added = _commit(history, bug.blame.commit)
    sites = [
        [CrashSite(program.units[p.path], p.line) for p in stack if p.path in program.units]
        for stack in stacks
    ]
    return [
        CrashContext(program, crash, stack, guilty, commit_message, documents, harness, added)
        for crash, stack in zip(crashes, sites, strict=True)
    ]


def _commit(history: History, commit: str | None) -> tuple[str, str]:
    """Its message, and the text that it added."""
    if not (commit and history.parents.get(commit)):
        return "", ""
    diffs = history.diff(history.parents[commit][0], commit)
    added = "".join(line for diff in diffs for hunk in diff.hunks for line in hunk.added)
    return history.git("log", "-1", "--format=%B", commit), added
