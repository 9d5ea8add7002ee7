"""The imports that old Java code needs when it is put back."""

import re

from crs.code.index import SourceFile
from crs.code.text import tokens
from crs.patch.generators.revert.edits import Edit

_IMPORT = re.compile(r"\s*import\s+(?:static\s+)?([\w.]+)\.(\w+|\*)\s*;")


def is_import(file: SourceFile, line: int) -> bool:
    return file.path.endswith(".java") and bool(_IMPORT.match(file.code[line - 1]))


def needed(old: SourceFile, head: SourceFile, text: str) -> list[Edit]:
    """Any commit since may have dropped an import, once nothing used it."""
    if not old.path.endswith(".java"):
        return []
    had, has = _imports(old), _imports(head)
    names = set(tokens(text))
    unknown = {name for name in names - set(tokens("\n".join(head.code))) if name[0].isupper()}
    unknown -= {name for _, name in had}
    edits = []
    for (package, name), line in had.items():
        present = (package, name) in has or (package, "*") in has
        if not present and (name in names or (name == "*" and unknown)):
            statement = old.code[line - 1].strip()
            edits.append(Edit(head.path, _place(head, has, statement), statement, order=line))
    return edits


def _imports(file: SourceFile) -> dict[tuple[str, str], int]:
    found = ((_IMPORT.match(text), number) for number, text in enumerate(file.code, 1))
    return {(each[1], each[2]): number for each, number in found if each}


def _place(head: SourceFile, has: dict[tuple[str, str], int], statement: str) -> int:
    later = (line for line in has.values() if head.code[line - 1].strip() > statement)
    package = (n for n, text in enumerate(head.code, 1) if text.lstrip().startswith("package "))
    return next(later, max(has.values(), default=next(package, 0)) + 1)
