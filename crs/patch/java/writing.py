"""Writing Java into a file the way that the file is written.

Templates are written with four spaces, braces on the line, and the JDK's classes by their full
names. They keep to Java 7, since a project's source level is not known.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from textwrap import dedent

from crs.patch.java.syntax import BLOCKS, BODIES, METHODS, QUOTED, Unit, unit_of
from crs.patch.mend.fix import Change
from crs.patch.mend.tree import Node

_FULL_NAME = re.compile(rf"{QUOTED}|(?<![\w.])(javax?(?:\.[a-z]\w*)+)\.([A-Z]\w*)")
_IMPORT = re.compile(r"(?m)^import\s+(static\s+)?([\w.*]+)\s*;.*\n")


class Unfit(Exception):
    """The code has a shape that this template cannot be written into."""


@dataclass(frozen=True)
class Member(Change):
    """A method, field or class to add, which a file gets once however often it is asked for."""


@dataclass(frozen=True)
class _Style:
    unit: str
    keyword_gap: str
    block_brace_below: bool
    method_brace_below: bool
    braces_guards: bool


@lru_cache(maxsize=32)
def _style(unit: Unit) -> _Style:
    def count(pattern: str) -> int:
        return len(re.findall(pattern, unit.code))

    def below(blocks: list[Node]) -> bool:
        alone = sum(not unit.code[unit.start_of(unit.line(b)) : b.start].strip() for b in blocks)
        return alone * 2 > len(blocks)

    steps = Counter(
        inner.removeprefix(outer)
        for block in unit.root.find("block", "class_body")
        if block.first
        for outer, inner in [(unit.indent_at(block.end - 1), unit.indent_at(block.first.start))]
        if inner.startswith(outer) and inner != outer
    )
    bodies = [method["body"] for method in unit.root.find(*METHODS) if method["body"]]
    blocks = [block for block in unit.root.find("block") if block not in bodies]
    arms = [each["consequence"] for each in unit.root.find("if_statement")]
    bare = sum(arm.kind != "block" for arm in arms)
    return _Style(
        unit=max(steps, key=steps.__getitem__, default="    "),
        keyword_gap=" " * (count(r"\b(if|for) \(") >= count(r"\b(if|for)\(")),
        block_brace_below=below(blocks or bodies),
        method_brace_below=below(bodies),
        braces_guards=bare <= sum(len(arm.children) == 1 for arm in arms if arm.kind == "block"),
    )


def step(unit: Unit) -> str:
    return _style(unit).unit


def styled(unit: Unit, template: str, indent: str) -> str:
    """Its first line is left without the indentation."""
    style, lines = _style(unit), []
    for line in dedent(template).strip("\n").split("\n"):
        text = line.lstrip(" ")
        margin = indent + style.unit * ((len(line) - len(text)) // 4)
        text = re.sub(r"^(\} )?(if|for|catch) \(", rf"\1\2{style.keyword_gap}(", text)
        is_block = re.match(r"\}|(if|for|try)\b", text)
        below = style.block_brace_below if is_block else style.method_brace_below
        parts = re.split(r"(?<=^\}) (?=\w)| (?=\{$)", text) if below else [text]
        lines += [margin + part if part else "" for part in parts]
    return "\n".join(lines).removeprefix(indent)


def conditional(unit: Unit, condition: str, statement: str) -> str:
    if _style(unit).braces_guards:
        return f"if ({condition}) {{\n    {statement}\n}}"
    return f"if ({condition})\n    {statement}"


def swap(node: Node, text: str) -> Change:
    return Change(unit_of(node), node.start, node.end, text)


def around(node: Node, before: str, after: str) -> list[Change]:
    """The node itself stays as it is, and so may be changed inside."""
    unit = unit_of(node)
    return [Change(unit, node.start, node.start, before), Change(unit, node.end, node.end, after)]


def ahead(statement: Node, template: str) -> list[Change]:
    unit = unit_of(statement)
    indent = unit.indent_at(statement.start)
    if statement.kind == "explicit_constructor_invocation" or not statement:
        raise Unfit
    if statement.parent.kind in BLOCKS:
        text = f"{styled(unit, template, indent)}\n{indent}"
        return [Change(unit, statement.start, statement.start, text)]
    outer = unit.indent_at(statement.parent.start)
    inner = outer + step(unit)
    start = len(unit.text[: statement.start].rstrip())
    opening = f" {{\n{inner}{styled(unit, template, inner)}\n{inner}"
    return [
        Change(unit, start, statement.start, opening),
        Change(unit, statement.end, statement.end, f"\n{outer}}}"),
    ]


def behind(statement: Node, template: str) -> list[Change]:
    unit = unit_of(statement)
    if statement.parent.kind not in BLOCKS:
        raise Unfit
    indent = unit.indent_at(statement.start)
    end = _past_comment(unit, statement.end)
    return [Change(unit, end, end, f"\n{indent}{styled(unit, template, indent)}")]


def _past_comment(unit: Unit, end: int) -> int:
    rest = unit.code[end:].partition("\n")[0]
    return end if rest.strip() else end + len(unit.text[end : end + len(rest)].rstrip("\r"))


def member(near: Node, name: str, template: str) -> tuple[str, Member]:
    """A static member to follow the one that holds a node, and the name that `$N` is given."""
    unit = unit_of(near)
    holders = [each for each in near.upward() if each.parent.kind in BODIES]
    if not holders:
        raise Unfit
    name = fresh(unit.root, name)
    if holders[-1].parent.kind == "interface_body":
        template = template.replace("private static", "static", 1)
    indent, end = unit.indent_at(holders[-1].start), _past_comment(unit, holders[-1].end)
    text = styled(unit, template.replace("$N", name), indent)
    return name, Member(unit, end, end, f"\n\n{indent}{text}")


def through(value: Node, name: str, template: str) -> list[Change]:
    """Pass a value through a new helper."""
    name, helper = member(value, name, template)
    return [*around(value, f"{name}(", ")"), helper]


def fresh(scope: Node, name: str) -> str:
    taken = {each.text for each in scope.find("identifier", "type_identifier")}
    return next(n for n in (name, *(f"{name}{k}" for k in range(2, 99))) if n not in taken)


def finished(changes: Iterable[Change]) -> tuple[Change, ...]:
    """With each new member once, the JDK's classes by their short names, and their imports."""
    kept: dict[object, Change] = {}
    for change in changes:
        if change.text or change.start < change.end:
            is_member = isinstance(change, Member)
            kept.setdefault((change.source, change.text) if is_member else change, change)
    done: list[Change] = []
    for unit in dict.fromkeys(change.source for change in kept.values()):
        assert isinstance(unit, Unit)
        done += _imported(unit, [each for each in kept.values() if each.source is unit])
    return tuple(done)


def _imported(unit: Unit, changes: Sequence[Change]) -> Iterator[Change]:
    present = {found[2] for found in _IMPORT.finditer(unit.code)}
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
    plain = [found for found in _IMPORT.finditer(code) if not found[1]]
    if not plain:
        package = re.search(r"(?m)^\s*package\s.*\n", code)
        if lines := "".join(f"import {name};\n" for name in sorted(names)):
            yield (package.end(), f"\n{lines}") if package else (0, f"{lines}\n")
        return
    for name in sorted(names):
        kin = [found for found in plain if found[2][:4] == name[:4]] or plain
        later = next((found for found in kin if found[2] > name), None)
        yield later.start() if later else kin[-1].end(), f"import {name};\n"
