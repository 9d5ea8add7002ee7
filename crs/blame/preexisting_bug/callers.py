"""A call graph of one revision, by the names in the source."""

from collections.abc import Iterator

from crs.challenge.challenge import Challenge, Location
from crs.code.text import decode, tokens
from crs.domain import BuildSpec
from crs.store import safe_fs

_MOST_NAMES = 200
_MOST_FILES = 100
_LARGEST_HARNESS = 1 << 20


def uses(challenge: Challenge, spec: BuildSpec, name: str) -> Iterator[Location]:
    """The lines of other functions and of definitions, such as tables, that have a name."""
    for source, commit in challenge.commits_of(spec).items():
        history = challenge.sources[source]
        paths = filter(history.languages.of, history.git.paths_naming([name], commit))
        for file in history.files([(commit, path) for path in paths][:_MOST_FILES]).values():
            for line, code in enumerate(file.code, 1):
                if name in code and name in tokens(code):
                    part = file.function_at(line) or file.definition_at(line)
                    if part and part.name != name:
                        yield Location(source=source, path=file.path, line=line, function=part.name)


def is_reachable(challenge: Challenge, spec: BuildSpec, name: str) -> bool:
    """Whether a chain of uses leads to it from a harness. One with very many is taken to."""
    roots = set(challenge.languages.entries)
    for harness in challenge.project.harnesses.values():
        if path := challenge.loose_files.get(harness.source.removeprefix("src/")):
            roots.update(tokens(decode(safe_fs.read_file(path, _LARGEST_HARNESS) or b"")))
    names = [name]
    for each in names:
        if each in roots or len(names) > _MOST_NAMES:
            return True
        names += sorted({use.function for use in uses(challenge, spec, each)}.difference(names))
    return False
