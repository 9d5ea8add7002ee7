"""Writing statements into a function the way its file is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from crs.platforms.native.templates.analysis.c_file import Function, declared
from crs.platforms.native.templates.analysis.syntax import BLOCKS, NONE, Node, tight
from crs.platforms.templating.fix import Change, swap
from crs.platforms.templating.source import indent_step

_NEARBY = 20_000


@dataclass(frozen=True)
class Style:
    """A file's layout. `opening` and `closing` stand around a condition, `brace` after it."""

    unit: str
    opening: str
    closing: str
    brace: str
    always_braces: bool
    null: str
    compares_null: bool
    mixes_declarations: bool

    def block(self, condition: str, body: Sequence[str], keyword: str = "if") -> list[str]:
        head = f"{keyword}{self.opening}{condition}{self.closing}"
        inner = [self.unit + line for line in body]
        if len(body) == 1 and not self.always_braces:
            return [head, *inner]
        return [*f"{head}{self.brace}".split("\n"), *inner, "}"]

    def is_null(self, pointer: str) -> str:
        return f"{tight(pointer)} == {self.null}" if self.compares_null else f"!{tight(pointer)}"

    def is_set(self, pointer: str) -> str:
        return f"{tight(pointer)} != {self.null}" if self.compares_null else pointer


@lru_cache(maxsize=128)
def style_of(function: Function) -> Style:
    code = function.source.code[max(0, function.start - _NEARBY) : function.end + _NEARBY]

    def count(pattern: str) -> int:
        return len(re.findall(pattern, code))

    padded = count(r"\bif ?\( ") > count(r"\bif ?\(\S")
    braces = {" {": r"\) \{", "{": r"\)\{", "\n{": r"\)\s*\n[ \t]+\{"}
    late = any(
        node.parent.kind == "for_statement" or node not in _leading(node.parent)
        for node in function.body.find("declaration")
    )
    return Style(
        unit=indent_step(re.findall(r"(?m)^([ \t]*)(?:\S.*)?\{\s*\n(?=([ \t]*)\S)", code)),
        opening=" " * (count(r"\bif \(") >= count(r"\bif\(")) + "(" + " " * padded,
        closing=" " * padded + ")",
        brace=max(braces, key=lambda brace: count(braces[brace])),
        always_braces=count(r"\bif ?\(.*\)\s*\{") > 2 * count(r"\bif ?\(.*\)\s*\n\s*[a-z*]"),
        null="NULL" if "NULL" in code or not count(r"[=!]= ?0\b") else "0",
        compares_null=count(r"[=!]= ?NULL|NULL ?[=!]=") > count(r"\bif ?\( ?! ?[\w>.-]+ ?\)"),
        mixes_declarations=late or bool(count(r"\bfor ?\( ?\w+ \w+ ?=")),
    )


def _leading(block: Node) -> list[Node]:
    """The declarations with which a block starts."""
    statements = block.statements
    return statements[: [*(s.kind == "declaration" for s in statements), False].index(False)]


def _joined(lines: Sequence[str], indent: str) -> str:
    return f"\n{indent}".join(lines)


def _starts_line(function: Function, node: Node) -> bool:
    source = function.source
    return not source.text[source.start_of(node.line) : node.start].strip()


def written(function: Function, node: Node) -> list[str]:
    """A statement's lines as the file has them, without its indentation."""
    indent = function.source.indent_at(node.start)
    lines = function.source.text[node.start : node.end].split("\n")
    return [line.removeprefix(indent).rstrip("\r") for line in lines]


def rewrite(function: Function, statement: Node, lines: Sequence[str]) -> list[Change]:
    """Put lines in the place of a statement, in braces if it stood alone under a condition."""
    source, parent = function.source, statement.parent
    if parent.kind in (*BLOCKS, "labeled_statement"):
        return [swap(statement, _joined(lines, source.indent_at(statement.start)))]
    style, indent = style_of(function), source.indent_at(parent.start)
    start = len(source.code[: statement.start].rstrip())
    if source.text[start : statement.start].strip():
        start = statement.start
    block = [*style.brace.split("\n"), *(style.unit + line for line in lines), "}"]
    return [Change(source, start, statement.end, _joined(block, indent))]


def before(function: Function, statement: Node, lines: Sequence[str]) -> list[Change]:
    source = function.source
    if statement.parent.kind not in (*BLOCKS, "labeled_statement"):
        return rewrite(function, statement, [*lines, *written(function, statement)])
    leading = _leading(statement.parent)
    if statement in leading and (
        split := _split(function, leading[leading.index(statement) :], lines)
    ):
        return split
    indent = source.indent_at(statement.start)
    line = statement.line
    if not _starts_line(function, statement):
        return [Change(source, statement.start, statement.start, _joined([*lines, ""], indent))]
    # A comment above a statement belongs to it.
    while True:
        above = slice(source.start_of(line - 1), source.start_of(line))
        if source.code[above].strip() or source.text[above].strip()[:1] in ("", "#"):
            break
        line -= 1
    if source.text[source.start_of(line) :].lstrip()[:1] == "*":
        line = statement.line
    at = source.start_of(line)
    return [Change(source, at, at, "".join(f"{indent}{text}\n" for text in lines))]


def after(function: Function, statement: Node, lines: Sequence[str]) -> list[Change]:
    if statement.parent.kind not in (*BLOCKS, "labeled_statement"):
        return rewrite(function, statement, [*written(function, statement), *lines])
    leading = _leading(statement.parent)
    if statement in leading[:-1] and (
        split := _split(function, leading[leading.index(statement) + 1 :], lines)
    ):
        return split
    return [_below(function, statement, lines)]


def _below(function: Function, statement: Node, lines: Sequence[str]) -> Change:
    source = function.source
    indent = source.indent_at(statement.start)
    end = source.start_of(source.line_of(statement.end - 1) + 1)
    rest = source.text[statement.end : end]
    if source.code[statement.end : end].strip() or rest.count("/*") > rest.count("*/"):
        return Change(source, statement.end, statement.end, _joined(["", *lines], indent))
    return Change(source, end, end, "".join(f"{indent}{text}\n" for text in lines))


def _split(function: Function, declarations: list[Node], lines: Sequence[str]) -> list[Change]:
    """C89 has no statement before a declaration, so their first values become assignments."""
    if style_of(function).mixes_declarations:
        return []
    changes, assignments = [], []
    for declaration in declarations:
        for part in declaration.children:
            value = part["value"]
            if part.kind != "init_declarator" or not value.paths or "static" in declaration.text:
                continue
            name = declared(part)
            last_star = function.source.code[declaration.start : name.start].rpartition("*")[2]
            if value.kind == "initializer_list" or re.search(r"\bconst\b", last_star):
                return []
            changes.append(Change(function.source, part["declarator"].end, part.end, ""))
            assignments.append(f"{name.text} = {value.text};")
    return [*changes, _below(function, declarations[-1], [*lines, *assignments])]


def declare(function: Function, at: Node, declaration: str) -> Change:
    """Add a declaration to those of the block around a node."""
    block = at.inside("compound_statement")
    if block.parent.kind == "switch_statement":
        block = block.inside("compound_statement")
    if earlier := [each for each in _leading(block) if each.end <= at.start]:
        return _below(function, earlier[-1], [declaration])
    indent = function.source.indent_at(block.first.start)
    return Change(function.source, block.start + 1, block.start + 1, f"\n{indent}{declaration}")


def like(name: Node, new: str) -> str:
    """The declaration of a new variable with the type of a declared one."""
    declaration = name.inside("declaration", "parameter_declaration", "field_declaration")
    stars = sum(n.kind in ("pointer_declarator", "array_declarator") for n in name.upward())
    base = name.code[declaration.start : declaration["type"].end]
    return f"{re.sub(r'(static|register) +', '', base)} {'*' * stars}{new}"


def remove(function: Function, statement: Node) -> list[Change]:
    source, parent = function.source, statement.parent
    alone = statement.role == "consequence" or (
        parent.role == "consequence" and parent.statements == [statement]
    )
    guard = statement.inside("if_statement")
    effects = guard["condition"].find(
        "call_expression", "assignment_expression", "update_expression"
    )
    if alone and not guard["alternative"] and not effects:
        return remove(function, guard)
    if parent.kind not in BLOCKS:
        return [swap(statement, "{}")]
    start = source.start_of(statement.line)
    end = source.start_of(source.line_of(statement.end - 1) + 1)
    if source.code[start:end].strip() == source.code[statement.start : statement.end]:
        return [Change(source, start, end, "")]
    return [swap(statement, "")]


def only_if(function: Function, statements: Sequence[Node], condition: str) -> list[Change]:
    """Put a run of statements under a condition."""
    first = statements[0]
    run = Node("run", first.source, first.start, statements[-1].end, first.parent)
    return rewrite(function, run, style_of(function).block(condition, written(function, run)))


def operand_of(node: Node) -> Node:
    """The operand of `&&` or `||`, or the whole condition, that holds a node."""
    for each in node.upward():
        if each.parent.op in ("&&", "||"):
            return each
        if each.role == "condition":
            return each.last if each.kind == "parenthesized_expression" else each
        if each.kind.endswith("statement"):
            break
    return NONE


def also(operand: Node, condition: str, op: str = "&&") -> Change:
    """Make an operand of a condition depend on another test."""
    own = operand.text
    if op == "&&" and "||" in condition:
        condition = f"({condition})"
    if operand.op in ("||", "&&", "=") and operand.op != op:
        own = f"({own})"
    text = f"{condition} {op} {own}"
    mixed = operand.parent.op in ("&&", "||") and operand.parent.op != op
    return swap(operand, f"({text})" if mixed else text)
