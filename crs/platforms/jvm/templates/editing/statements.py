"""Writing Java into a file the way that the file is written.

Templates are written with four spaces, braces on the line, and the JDK's classes by their full
names. They keep to Java 7, since a project's source level is not known.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent

from crs.platforms.jvm.templates.analysis.symbols import JavaFile, unit_of
from crs.platforms.jvm.templates.analysis.syntax import BLOCKS, BODIES, METHODS, Node
from crs.platforms.jvm.templates.editing.imports_and_names import Member, fresh
from crs.platforms.templating.fix import Change, Unfit
from crs.platforms.templating.source import indent_step


@dataclass(frozen=True)
class _Style:
    unit: str
    keyword_gap: str
    block_brace_below: bool
    method_brace_below: bool
    braces_guards: bool


@lru_cache(maxsize=32)
def _style(unit: JavaFile) -> _Style:
    def count(pattern: str) -> int:
        return len(re.findall(pattern, unit.code))

    def below(blocks: list[Node]) -> bool:
        alone = sum(not unit.code[unit.start_of(b.line) : b.start].strip() for b in blocks)
        return alone * 2 > len(blocks)

    margins = (
        (unit.indent_at(block.end - 1), unit.indent_at(block.first.start))
        for block in unit.root.find("block", "class_body")
        if block.first
    )
    bodies = [method["body"] for method in unit.root.find(*METHODS) if method["body"]]
    blocks = [block for block in unit.root.find("block") if block not in bodies]
    arms = [each["consequence"] for each in unit.root.find("if_statement")]
    bare = sum(arm.kind != "block" for arm in arms)
    return _Style(
        unit=indent_step(margins),
        keyword_gap=" " * (count(r"\b(if|for) \(") >= count(r"\b(if|for)\(")),
        block_brace_below=below(blocks or bodies),
        method_brace_below=below(bodies),
        braces_guards=bare <= sum(len(arm.children) == 1 for arm in arms if arm.kind == "block"),
    )


def step(unit: JavaFile) -> str:
    return _style(unit).unit


def styled(unit: JavaFile, template: str, indent: str) -> str:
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


def conditional(unit: JavaFile, condition: str, statement: str) -> str:
    if _style(unit).braces_guards:
        return f"if ({condition}) {{\n    {statement}\n}}"
    return f"if ({condition})\n    {statement}"


def remove(statement: Node) -> Change:
    """With the space before it. A comment there stays."""
    unit = unit_of(statement)
    return Change(unit, len(unit.text[: statement.start].rstrip()), statement.end, "")


def around(node: Node, before: str, after: str) -> list[Change]:
    """The node itself stays as it is, and so may be changed inside."""
    unit = unit_of(node)
    return [Change(unit, node.start, node.start, before), Change(unit, node.end, node.end, after)]


def ahead(statement: Node, template: str) -> list[Change]:
    if statement.kind == "explicit_constructor_invocation" or not statement:
        raise Unfit
    unit = unit_of(statement)
    indent = unit.indent_at(statement.start)
    if statement.parent.kind in BLOCKS:
        text = f"{styled(unit, template, indent)}\n{indent}"
        return [Change(unit, statement.start, statement.start, text)]
    outer = unit.indent_at(statement.parent.start)
    inner = outer + step(unit)
    # A comment may end the line on which the brace goes.
    brace, start = (len(text[: statement.start].rstrip()) for text in (unit.code, unit.text))
    opening = f"\n{inner}{styled(unit, template, inner)}\n{inner}"
    return [
        Change(unit, brace, brace, " {"),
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


def _past_comment(unit: JavaFile, end: int) -> int:
    rest = unit.code[end:].partition("\n")[0]
    return end if rest.strip() else end + len(unit.text[end : end + len(rest)].rstrip("\r"))


def member(near: Node, name: str, template: str) -> tuple[str, Member]:
    """A static member to follow the one that holds a node, and the name that `$N` is given."""
    unit = unit_of(near)
    holders = [each for each in near.upward() if each.parent.kind in BODIES]
    if not holders:
        raise Unfit
    name = fresh(unit.root, name, template)
    if holders[-1].parent.kind == "interface_body":
        template = template.replace("private static", "static", 1)
    indent, end = unit.indent_at(holders[-1].start), _past_comment(unit, holders[-1].end)
    text = styled(unit, template.replace("$N", name), indent)
    return name, Member(unit, end, end, f"\n\n{indent}{text}")


def through(value: Node, name: str, template: str) -> list[Change]:
    """Pass a value through a new helper."""
    name, helper = member(value, name, template)
    return [*around(value, f"{name}(", ")"), helper]
