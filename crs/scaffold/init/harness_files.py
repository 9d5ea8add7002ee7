"""Which files are copied to `src/harnesses`, and so are the head's at every revision.

None of the library's may be: a new bug in it would show at the base, and no patch could fix it.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from crs.code.file_roles import is_harness, is_test, lies_with, suggests_scaffolding
from crs.code.harness_entry import entry_code, exported, has_other_use, is_guarded
from crs.code.source_file import SourceFile
from crs.code.text import encode
from crs.platforms.jvm.language import JAVA
from crs.platforms.registry import LANGUAGES
from crs.scaffold.init.built_project import BuiltProject
from crs.scaffold.init.harnesses import definition
from crs.scaffold.init.repository import Repository


def fuzzer_only_files(
    repository: Repository, tree: BuiltProject, harness: str, helpers: Sequence[str]
) -> list[str]:
    """Those that serve only the fuzzer, of all that a harness and the files on its line reach."""
    reached = [path for path in tree.follow([harness, *helpers])[1] if path in repository.sizes]
    # A helper may also lie elsewhere, if the build makes the library without it.
    unbuilt = [path for path in reached[1:] if tree.own_units and path not in tree.units]
    lent = {
        path.rpartition(".")[0]
        for path in unbuilt
        if (path in helpers and _is_among_tests(path)) or _is_named_beside(path, harness)
    }
    near = [p for p in reached[1:] if lies_with(p, harness) or p.rpartition(".")[0] in lent]
    if near:
        units = [*tree.own_units, *(path for path in helpers if path not in near)]
        library = set(tree.follow([path for path in units if path != harness])[1])
        near = [path for path in near if path not in library]
    if not tree.own_units and len(near) == len(reached) - 1:
        # The code under test must be somewhere.
        near = []
        if len(reached) == 1:
            return []
    built_in = harness in tree.in_libraries and (
        exported(_read(repository, harness)) or not lies_with(harness, harness)
    )
    return [] if built_in or holds_library(repository, harness) else [harness, *near]


def holds_library(repository: Repository, harness: str) -> bool:
    """Whether a harness's file has code of the project too, as far as the sources tell."""
    file = _read(repository, harness)
    if not suggests_scaffolding(harness):
        return has_other_use(file)
    if not (names := exported(file)) or JAVA.claims(harness):
        return False
    if is_guarded(file):
        return True
    # A harness need not make its helpers static, but no header of the project declares those.
    code = {p: t for p, t in repository.code_naming(names).items() if not suggests_scaffolding(p)}
    headers = [text for path, text in code.items() if path.endswith((".h", ".hh", ".hpp", ".hxx"))]
    return any(
        any(re.search(rf"(?<![\w.>]){re.escape(name)}\s*\([^{{}};]*;", text) for text in headers)
        and not any(definition(text, name) for text in code.values())
        for name in names
    )


def copies(
    repository: Repository, paths: Iterable[str], shared: Collection[str]
) -> dict[str, bytes]:
    """Of a harness that is `shared` with the library, only the entry point: older.sh adds that
    to a revision of the file that has none.
    """
    files = repository.read(path for path in paths if path not in shared)
    for path in map(PurePosixPath, shared):
        if code := entry_code(_read(repository, str(path))):
            files[str(path.with_suffix(f".entry{path.suffix}"))] = encode(code)
    return files


def _is_among_tests(path: str) -> bool:
    return is_test(folder := f"{PurePosixPath(path).parent}/") or is_harness(folder)


def _is_named_beside(path: str, harness: str) -> bool:
    """As `fuzz_util.h` is. The word "harness" has other meanings."""
    file = PurePosixPath(path)
    return file.parent == PurePosixPath(harness).parent and "fuzz" in file.name and is_harness(path)


def _read(repository: Repository, path: str) -> SourceFile:
    data = repository.read([path]).get(path, b"")
    return SourceFile(path, data, LANGUAGES.of(path, data))
