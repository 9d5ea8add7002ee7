"""The lines of some files that have code in a harness, from its line table and its call graph."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

import structlog

from crs.build.manager import BuildManager
from crs.domain import HEAD, Frame
from crs.platforms.engine import LinkedLines, Place
from crs.platforms.native.reach import line_table
from crs.platforms.native.reach.call_graph import CallGraph
from crs.platforms.native.reach.executable import MALFORMED, Executable
from crs.store import safe_fs

log = structlog.get_logger()

_LARGEST = 1 << 30


def linked_lines(
    builds: BuildManager, harness: str, places: Collection[Place]
) -> LinkedLines | None:
    challenge = builds.challenge
    entry = challenge.project.harnesses[harness]
    with builds.built(HEAD) as workspace:
        root = workspace.root.resolve()
        binary = root / (entry.binary if entry.has_binary else f"out/{entry.name}")
        data = safe_fs.read_file(binary, _LARGEST, root) or b""
    try:
        files = lines_in(data, {posixpath.basename(path) for _, path in places})
    except MALFORMED as error:
        log.debug("a harness's line table cannot be read", harness=harness, detail=str(error))
        return None
    found: dict[Place, dict[int, bool]] = defaultdict(dict)
    for file, lines in files.items():
        for place in challenge.locate([Frame(file=posixpath.normpath(file), line=1)]):
            known = found[place.source, place.path]
            known |= {line: reached or known.get(line, False) for line, reached in lines.items()}
    return dict(found)


def lines_in(binary: bytes, names: Collection[str]) -> dict[str, dict[int, bool]]:
    """For the files with one of these names, whether each line with code can be reached."""
    program = Executable(binary)
    graph = CallGraph(program)
    files: dict[str, dict[int, bool]] = defaultdict(dict)
    for file, line, address in line_table.rows(program, lambda p: posixpath.basename(p) in names):
        if not (lines := files[file]).get(line):
            lines[line] = graph.reaches(address)
    return dict(files)
