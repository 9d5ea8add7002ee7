"""What only a whole fix can settle: the names of what it adds, and its imports."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from zlib import crc32

from crs.platforms.jvm.templates.analysis.symbols import JavaFile
from crs.platforms.jvm.templates.analysis.syntax import QUOTED, Node
from crs.platforms.templating.fix import Change

_FULL_NAME = re.compile(rf"{QUOTED}|(?<![\w.])(javax?(?:\.[a-z]\w*)+)\.([A-Z]\w*)")
IMPORT = re.compile(r"(?m)^import\s+(static\s+)?([\w.*]+)\s*;.*\n")
# No decoded file holds a high surrogate, so one can mark a draft.
_DRAFT_NAME = re.compile(r"(\w+)\udb81\d+\udb81")


@dataclass(frozen=True)
class Member(Change):
    """A method, field or class to add, which a file gets once however often it is asked for."""


def fresh(scope: Node, name: str, meaning: object) -> str:
    """A draft of a new name. In the `finished` fix, those that differ in meaning differ."""
    return f"{unused(name, names_in(scope))}\udb81{crc32(repr(meaning).encode())}\udb81"


def names_in(scope: Node) -> set[str]:
    return {each.text for each in scope.find("identifier", "type_identifier")}


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def finished(changes: Iterable[Change]) -> tuple[Change, ...]:
    """With each new member once, the JDK's classes by their short names, and their imports."""
    kept: dict[object, Change] = {}
    for change in changes:
        if change.text or change.start < change.end:
            is_member = isinstance(change, Member)
            kept.setdefault((change.source, change.text) if is_member else change, change)
    done: list[Change] = []
    for unit in dict.fromkeys(change.source for change in kept.values()):
        assert isinstance(unit, JavaFile)
        done += _imported(unit, _named(unit, [c for c in kept.values() if c.source is unit]))
    return tuple(done)


def _named(unit: JavaFile, changes: Sequence[Change]) -> list[Change]:
    names: dict[str, str] = {}

    def settled(draft: re.Match[str]) -> str:
        if draft[0] not in names:
            given = set(names.values())
            taken = given | names_in(unit.root) if draft[1] in given else given
            names[draft[0]] = unused(draft[1], taken)
        return names[draft[0]]

    return [replace(each, text=_DRAFT_NAME.sub(settled, each.text)) for each in changes]


def _imported(unit: JavaFile, changes: Sequence[Change]) -> Iterator[Change]:
    present = {found[2] for found in IMPORT.finditer(unit.code)}
    missing = set()

    def shorten(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        if found[0] not in present and f"{found[1]}.*" not in present:
            rival = any(path.endswith(f"/{found[2]}.java") for path in unit.program.units)
            if rival or re.search(rf"\b{found[2]}\b", re.sub(QUOTED, "", unit.code)):
                return found[0]
            missing.add(found[0])
        return found[2]

    yield from [replace(each, text=_FULL_NAME.sub(shorten, each.text)) for each in changes]
    for at, text in import_lines(unit.code, missing):
        yield Change(unit, at, at, text)


def import_lines(code: str, names: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Where in a file's text to put which lines, to import some classes in order."""
    plain = [found for found in IMPORT.finditer(code) if not found[1]]
    if not plain:
        package = re.search(r"(?m)^\s*package\s.*\n", code)
        if lines := "".join(f"import {name};\n" for name in sorted(names)):
            yield (package.end(), f"\n{lines}") if package else (0, f"{lines}\n")
        return
    for name in sorted(names):
        kin = [found for found in plain if found[2][:4] == name[:4]] or plain
        later = next((found for found in kin if found[2] > name), None)
        yield later.start() if later else kin[-1].end(), f"import {name};\n"
