"""Writing statements into a function, in the way that its file is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from crs.platforms.native.clang import scope
from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.templating.fix import Change, Unfit
from crs.platforms.templating.source import indent_step

_TRAILING_COMMENT = re.compile(r"[ \t]*(//[^\r\n]*|/\*[^\r\n]*?\*/)")


@dataclass(frozen=True)
class Style:
    """A function's habits. `gap` goes before a condition, and `opening` after it."""

    step: str
    gap: str
    opening: str
    always_braces: bool
    null: str

    def if_statement(self, condition: str, lines: Sequence[str], keyword: str = "if") -> list[str]:
        head = f"{keyword}{self.gap}({condition})"
        body = [self.step + line for line in lines]
        if len(lines) == 1 and not self.always_braces:
            return [head, *body]
        return [*f"{head}{self.opening}{{".split("\n"), *body, "}"]


@lru_cache(maxsize=32)
def style_of(function: Node) -> Style:
    source = function.source
    kin = [each for each in function.unit.functions if each.source is source]
    near = sorted(kin, key=lambda each: abs(each.start - function.start))[:5]
    tests = [n for each in near for n in each.find("IfStmt") if n.text.startswith("if")]
    branches = [scope.branches_of(each)[0] for each in tests]
    blocks = [each for each in branches if each.kind == "CompoundStmt"]
    single = [each for each in blocks if len(each.children) == 1]
    below = [b for b in blocks if not source.text[source.start_of(b.line) : b.start].strip()]
    holders = [b for each in near for b in each.find("CompoundStmt") if b.children and b.start >= 0]
    margins = ((source.indent_at(b.start), source.indent_at(b[0].start)) for b in holders)
    tight = sum(each.text.startswith("if(") for each in tests)
    return Style(
        step=indent_step(margins),
        gap="" if 2 * tight > len(tests) else " ",
        opening="\n" if 2 * len(below) > len(blocks) else " ",
        always_braces=len(single) > len(branches) - len(blocks),
        null="nullptr" if "nullptr" in source.text else "NULL",
    )


def before(statement: Node, lines: Sequence[str]) -> list[Change]:
    return around(statement, lines, ())


def after(statement: Node, lines: Sequence[str]) -> list[Change]:
    return around(statement, (), lines)


def around(statement: Node, above: Sequence[str], below: Sequence[str]) -> list[Change]:
    """Put lines beside a statement, in braces if it is the only one of a loop or a branch."""
    if not scope.is_statement(statement):
        raise Unfit("the statement is part of a macro")
    source, start, end = statement.source, statement.start, statement.statement_end
    indent = source.indent_at(start)
    holder = next(
        n for n in statement.upward() if n is not statement and n.kind not in scope.LABELS
    )
    text = "".join(f"{line}\n{indent}" for line in above)
    more = "".join(f"\n{indent}{line}" for line in below)
    if holder.kind == "CompoundStmt":
        # A comment stays on the line that it is about.
        end = comment.end() if (comment := _TRAILING_COMMENT.match(source.text, end)) else end
        changes = Change(source, start, start, text), Change(source, end, end, more)
        return [change for change in changes if change.text]
    gap = re.search(r"\s*\Z", source.text[holder.start : start])
    head = start - len(gap[0]) if gap else start
    # A brace cannot follow a comment or a directive on its line.
    taken = re.search(r"//|\*/|^\s*#", source.text[source.start_of(source.line_of(head)) : head])
    if taken or "\n" not in source.text[head:start]:
        return [Change(source, start, start, f"{{ {text}"), Change(source, end, end, more + " }")]
    outer = source.indent_at(holder.start)
    opening = style_of(scope.function_of(statement)).opening.replace("\n", f"\n{outer}")
    return [
        Change(source, head, head, f"{opening}{{"),
        Change(source, start, start, text),
        Change(source, end, end, f"{more}\n{outer}}}"),
    ]


def whole(statement: Node) -> list[str]:
    """Its lines, less its own indentation."""
    source = statement.source
    lines = source.text[statement.start : statement.statement_end].splitlines()
    return [line.removeprefix(source.indent_at(statement.start)) for line in lines]


def rewritten(statement: Node, lines: Sequence[str]) -> list[Change]:
    """With no lines, the statement is removed."""
    source, start, end = statement.source, statement.start, statement.statement_end
    if lines:
        changes = before(statement, lines[:-1]) if lines[1:] else []
        return [*changes, Change(source, start, end, lines[-1])]
    if not statement.parent or statement.parent.kind != "CompoundStmt":
        return [Change(source, start, end, "{}")]
    top, bottom = source.start_of(source.line_of(start)), source.start_of(source.line_of(end) + 1)
    alone = not (source.text[top:start] + source.text[end:bottom]).strip()
    return [Change(source, top, bottom, "") if alone else Change(source, start, end, "")]


def declared(use: Node, kind: str, wanted: str) -> tuple[str, list[Change]]:
    """A new variable's name, and its declaration at the top of a block, as C89 demands."""
    text = scope.function_of(use).text
    names = (wanted + "_" * n for n in count())
    name = next(each for each in names if not re.search(rf"(?<![\w.>]){each}\b", text))
    blocks = (n for n in use.upward() if n.kind == "CompoundStmt" and n.text.startswith("{"))
    first = next(n for n in blocks if scope.is_statement(n[0]))[0]
    kind = re.sub(r"\bconst$", "", kind).strip() if "*" in kind else kind.removeprefix("const ")
    return name, before(first, [f"{kind}{' ' * (kind[-1] != '*')}{name};"])


def replaced(node: Node, text: str) -> Change:
    if not node.is_written:
        raise Unfit("the expression is part of a macro")
    return Change(node.source, node.start, node.end, text)
