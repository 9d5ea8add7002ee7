"""One source file, parsed. Where the grammar fails, the lines are still there to work with."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from tree_sitter import Node, Parser, Query, QueryCursor, Tree

from crs.code.languages import Language
from crs.code.symbols import plain_name
from crs.code.text import decode, printable, split_lines, tokens, without_comments

_SECTIONS_KEPT = 4096
_BLOCK_END = re.compile(rb"^\};?[ \t\r]*\n", re.MULTILINE)
_QUALIFIED = ("qualified_identifier", "template_function", "template_method", "template_type")
_NAMES = ("identifier", "destructor_name", "operator_name", "operator_cast")


@dataclass(frozen=True)
class Function:
    """A function or definition. Lines count from 1, and `last` is included."""

    name: str
    first: int
    last: int


@dataclass(frozen=True)
class Branch:
    """The lines of a condition, and of one block that it decides on."""

    condition: range
    arm: range


_query = cache(Query)


def _captured(language: Language, tree: Tree, query: str) -> list[Node]:
    found = QueryCursor(_query(language.grammar, query)).captures(tree.root_node)
    return sorted((n for nodes in found.values() for n in nodes), key=lambda n: n.start_byte)


@lru_cache(maxsize=_SECTIONS_KEPT)
def _functions_in(language: Language, section: bytes) -> list[tuple[str, int, int]]:
    nodes = _captured(language, Parser(language.grammar).parse(section), language.functions)
    return [(name, *_span(node)) for node in nodes if (name := _name(node))]


@lru_cache(maxsize=_SECTIONS_KEPT)
def _code_in(section: bytes) -> str:
    return without_comments(decode(section))


def sections(data: bytes) -> Iterator[bytes]:
    """A file cut where its top-level blocks end, and never inside a comment.

    From one revision to the next most sections stay as they were, so their parses are cached.
    """
    start = last = depth = 0
    for end in (match.end() for match in _BLOCK_END.finditer(data)):
        piece = data[last:end]
        if piece.rfind(b"/*") > piece.rfind(b"*/"):
            continue
        last, depth = end, depth + _opened(piece)
        if depth <= 0:
            yield data[start:end]
            start, depth = end, 0
    if start < len(data):
        yield data[start:]


@lru_cache(maxsize=8192)
def _opened(piece: bytes) -> int:
    found = tokens(decode(piece)) if re.search(rb"""["'/][^\n]*[{}]""", piece) else decode(piece)
    return found.count("{") - found.count("}")


class SourceFile:
    """A file's lines, and its functions and statements if its language is known."""

    def __init__(self, path: str, data: bytes, language: Language | None = None) -> None:
        self.path = path
        self.data = data
        self.language = language
        self._functions_by_line: dict[int, dict[int, Function]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(decode(self.data))

    @cached_property
    def code(self) -> list[str]:
        """`lines` with the comments blanked."""
        code = "".join(map(_code_in, self._sections)).split("\n")
        return code[:-1] if self.data[-1:] in b"\n" else code

    @cached_property
    def _sections(self) -> list[bytes]:
        return list(sections(self.data))

    @cached_property
    def _tree(self) -> Tree | None:
        return Parser(self.language.grammar).parse(self.data) if self.language else None

    def has_code(self, line: int) -> bool:
        """Whether a line has more than braces and comments."""
        return bool(self.code[line - 1].strip("{} \t\r"))

    def captures(self, query: str) -> list[Node]:
        if not (query and self.language and self._tree):
            return []
        return _captured(self.language, self._tree, query)

    @cached_property
    def functions(self) -> list[Function]:
        return [each for at in range(len(self._sections)) for each in self._functions_of(at)]

    @cached_property
    def _lines_before(self) -> list[int]:
        """For each section."""
        return [0, *accumulate(section.count(b"\n") for section in self._sections)][:-1]

    def _functions_of(self, section: int) -> list[Function]:
        spans = _functions_in(self.language, self._sections[section]) if self.language else []
        before = self._lines_before[section]
        return [Function(name, before + first, before + last) for name, first, last in spans]

    @cached_property
    def definitions(self) -> list[Function]:
        """Types, macros, constants and globals: what is defined outside any function."""
        nodes = self.captures(self.language.definitions) if self.language else []
        return [
            Function(name, *_span(_whole(node)))
            for node in nodes
            if not self.function_at(_span(node)[0]) and not _is_prototype(node)
            if (name := _name(node))
        ]

    @cached_property
    def branches(self) -> list[Branch]:
        """In the order of their first lines, so that an outer one comes before those inside it."""
        found = []
        for node in self.captures("(_ condition: (_)) @branch"):
            condition = node.child_by_field_name("condition")
            assert condition
            for arm in _arms(node):
                found.append(Branch(_lines(condition), _lines(arm)))
        return sorted(found, key=lambda branch: branch.arm.start)

    @cached_property
    def syntax_errors(self) -> int:
        return len(self.captures("[(ERROR) (MISSING)] @error"))

    def function_at(self, line: int) -> Function | None:
        """The innermost function that holds a line. Only the line's section is parsed."""
        if not (after := bisect_left(self._lines_before, line)):
            return None
        if after not in self._functions_by_line:
            self._functions_by_line[after] = _by_line(self._functions_of(after - 1))
        return self._functions_by_line[after].get(line)

    def definition_at(self, line: int) -> Function | None:
        """The outermost definition that holds a line."""
        return self._definitions_by_line.get(line)

    def function(self, name: str) -> Function | None:
        """The first of that name, which may be written as a C++ stack trace has it."""
        found = [*self.functions_named(name)[:1], *self.functions_named(plain_name(name))[:1]]
        return min(found, key=lambda function: function.first, default=None)

    def functions_named(self, name: str) -> list[Function]:
        return self._functions_by_name.get(name, [])

    @cached_property
    def _definitions_by_line(self) -> dict[int, Function]:
        return _by_line(self.definitions[::-1])

    @cached_property
    def _functions_by_name(self) -> dict[str, list[Function]]:
        named: dict[str, list[Function]] = {}
        for function in self.functions:
            named.setdefault(function.name, []).append(function)
        return named

    def body(self, function: Function) -> str:
        """A function's code, without its comments."""
        return "\n".join(self.code[function.first - 1 : function.last])

    @cached_property
    def _guards(self) -> dict[int, range]:
        guards: dict[int, range] = {}
        for node in self.captures("(if_statement) @if"):
            condition, block = map(node.child_by_field_name, ("condition", "consequence"))
            if condition and block:
                first, last = _span(condition)
                guards |= dict.fromkeys(range(first, last + 1), range(first, _span(block)[1] + 1))
        return guards

    def guard_at(self, line: int) -> range | None:
        """The lines of the `if` whose condition is on a line, without its `else`."""
        return self._guards.get(line)

    def statements(self, first: int, last: int) -> list[tuple[int, int]]:
        """Cut a range of lines into runs, so that no statement wholly inside it is split."""
        ends = {line: line for line in range(first, last + 1)}
        if self._tree:
            for start, end in _spans_within(self._tree.root_node, first, last):
                ends[start] = max(ends[start], end)
        runs: list[tuple[int, int]] = []
        for start, end in ends.items():
            if runs and start <= runs[-1][1]:
                runs[-1] = (runs[-1][0], max(runs[-1][1], end))
            else:
                runs.append((start, end))
        return runs


def _by_line(spans: Sequence[Function]) -> dict[int, Function]:
    """For each line, the last of the spans that holds it."""
    return {line: each for each in spans for line in range(each.first, each.last + 1)}


def count_between(lines: Sequence[int], first: int, last: int) -> int:
    """How many of some sorted line numbers are from `first` to `last`."""
    return bisect_right(lines, last) - bisect_left(lines, first)


def _span(node: Node) -> tuple[int, int]:
    (start, _), (end, column) = node.start_point, node.end_point
    # A preprocessor line ends after its newline, on the next row.
    return start + 1, max(start + 1, end + 1 if column else end)


def _lines(node: Node) -> range:
    first, last = _span(node)
    return range(first, last + 1)


def _arms(statement: Node) -> list[Node]:
    if not statement.type.endswith("_statement") or statement.type == "do_statement":
        return []
    fields = map(statement.child_by_field_name, ("consequence", "alternative", "body"))
    arms = [arm for arm in fields if arm]
    if statement.type == "switch_statement" and arms:
        return arms[0].named_children
    return arms


def _whole(node: Node) -> Node:
    """An enumerator's value depends on those before it."""
    return node.parent or node if node.type == "enumerator" else node


def _is_prototype(node: Node) -> bool:
    inner = node.child_by_field_name("declarator") if node.type == "declaration" else None
    while inner and inner.type in ("pointer_declarator", "reference_declarator"):
        inner = inner.named_children[-1]
    return inner is not None and inner.type == "function_declarator"


def _spans_within(root: Node, first: int, last: int) -> Iterator[tuple[int, int]]:
    waiting = list(root.children)
    while waiting:
        node = waiting.pop()
        start, end = _span(node)
        if first <= start and end <= last:
            yield start, end
        elif start <= last and end >= first:
            waiting += node.children


def _name(function: Node) -> str:
    """Without its class, namespace or template arguments."""
    named = function.child_by_field_name("name")
    node: Node | None = named or function
    plain = named and not named.child_count
    while not plain and node and (node.type in _QUALIFIED or not node.type.endswith(_NAMES)):
        inner = node.child_by_field_name("name" if node.type in _QUALIFIED else "declarator")
        node = inner or (node.named_children[0] if node.named_children else None)
    if not node or not node.text:
        return ""
    name = printable(decode(node.text))
    if node.type == "operator_name":
        return re.sub(r"\s+(?!\w)", "", name)
    return plain_name(name) if node.type == "operator_cast" else name
