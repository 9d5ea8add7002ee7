"""Writing statements into a function, in the way that its file is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from crs.platforms.native.clang.syntax_tree import Node
from crs.platforms.native.root_cause import scope
from crs.platforms.templating.fix import Change
from crs.platforms.templating.source import indent_step


@dataclass(frozen=True)
class Style:
    """A function's habits. `opening` goes between a condition and its block."""

    step: str
    keyword: str
    opening: str
    always_braces: bool

    def if_statement(self, condition: str, lines: Sequence[str]) -> list[str]:
        head, body = f"{self.keyword}({condition})", [self.step + line for line in lines]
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
        keyword="if" if 2 * tight > len(tests) else "if ",
        opening="\n" if 2 * len(below) > len(blocks) else " ",
        always_braces=len(single) > len(branches) - len(blocks),
    )


def before(statement: Node, lines: Sequence[str]) -> list[Change]:
    """Put lines before a statement, in braces if it is the only one of a loop or a branch."""
    source, start, end = statement.source, statement.start, statement.statement_end
    indent = source.indent_at(start)
    holder = next(
        n for n in statement.upward() if n is not statement and n.kind not in scope.LABELS
    )
    text = "".join(f"{line}\n{indent}" for line in lines)
    if holder.kind == "CompoundStmt":
        return [Change(source, start, start, text)]
    gap = re.search(r"\s*\Z", source.text[holder.start : start])
    head = start - len(gap[0]) if gap else start
    # A brace cannot follow a comment or a directive on its line.
    taken = re.search(r"//|\*/|^\s*#", source.text[source.start_of(source.line_of(head)) : head])
    if taken or "\n" not in source.text[head:start]:
        return [Change(source, start, start, f"{{ {text}"), Change(source, end, end, " }")]
    outer = source.indent_at(holder.start)
    opening = style_of(scope.function_of(statement)).opening.replace("\n", f"\n{outer}")
    return [
        Change(source, head, head, f"{opening}{{"),
        Change(source, start, start, text),
        Change(source, end, end, f"\n{outer}}}"),
    ]
