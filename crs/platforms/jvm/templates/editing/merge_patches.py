"""Two patches of one Java file may add the same import, or members of the same name."""

import re
from collections.abc import Callable, Iterator

from crs.code.text import squeeze
from crs.platforms.jvm.templates.analysis.symbols import JavaFile, fields, lone_file, members
from crs.platforms.jvm.templates.analysis.syntax import TYPES, Node
from crs.platforms.jvm.templates.editing.imports_and_names import (
    IMPORT,
    import_lines,
    names_in,
    unused,
)
from crs.platforms.jvm.templates.editing.statements import remove
from crs.platforms.templating.fix import Change, spliced

_GAP = re.compile(r"\n(\r?\n)\Z")


def merged(base: str, ours: str, theirs: str, merge: Callable[[str], str]) -> str:
    """`merge` adds to `ours` how a text differs from `base`."""
    old, first, second = map(lone_file, (base, ours, theirs))
    taken = dict(_added(old, first))
    while name := _rival(taken, dict(_added(old, second))):
        second = _renamed(second, name, unused(name, names_in(first.root) | names_in(second.root)))
    twins = [remove(member) for key, member in _added(old, second) if key in taken]
    # Imports go back in afterwards, each in its place among those of both.
    new = [m for m in IMPORT.finditer(second.code) if not m[1] and m[2] not in _imports(old)]
    lines = [Change(second, *found.span(), "") for found in new]
    if new and not _imports(old) and (gap := _GAP.search(second.text, 0, new[0].start())):
        lines.append(Change(second, *gap.span(1), ""))
    both = lone_file(merge(spliced(second.text, [*twins, *lines])))
    missing = import_lines(both.code, {found[2] for found in new} - _imports(both))
    added = (Change(both, at, at, text.replace("\n", both.ending)) for at, text in missing)
    return spliced(both.text, added)


def _imports(unit: JavaFile) -> set[str]:
    return {found[2] for found in IMPORT.finditer(unit.code)}


def _added(old: JavaFile, new: JavaFile) -> Iterator[tuple[tuple[str, str], Node]]:
    """The members with a name that the file did not have, by their class's name and their own."""
    known = names_in(old.root)
    for owner in new.root.find(*TYPES):
        for each in (*members(owner), *fields(owner)) if owner.name in known else ():
            if each.name and each.name not in known:
                yield (owner.name, each.name), each


def _rival(ours: dict[tuple[str, str], Node], theirs: dict[tuple[str, str], Node]) -> str:
    """A name that both add for different things. A field holds state, so it is never shared."""
    for key, each in theirs.items():
        is_field = each.kind == "variable_declarator"
        if key in ours and (is_field or squeeze(each.text) != squeeze(ours[key].text)):
            return key[1]
    return ""


def _renamed(unit: JavaFile, old: str, new: str) -> JavaFile:
    mentions = (n for n in unit.root.find("identifier", "type_identifier") if n.text == old)
    return lone_file(spliced(unit.text, (Change(unit, n.start, n.end, new) for n in mentions)))
