"""Changing the text that an expression builds: other characters, and holes taken out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from crs.platforms.jvm.templates.analysis.built_strings import Cell
from crs.platforms.jvm.templates.analysis.symbols import is_field, uses
from crs.platforms.jvm.templates.analysis.syntax import BLOCKS, LITERALS, NONE, Node, quoted
from crs.platforms.jvm.templates.editing.statements import remove
from crs.platforms.templating.fix import Change, Unfit, swap


class StringEdits:
    """Gathers edits to a built string, and turns them into changes of its literals."""

    def __init__(self) -> None:
        self._letters: dict[Node, list[str]] = {}
        self._dropped: list[Node] = []

    def put(self, cells: Sequence[Cell], text: str = "") -> None:
        """Put a text in the place of some cells, of which the first is in a literal."""
        for cell in cells:
            if cell.value:
                self._dropped.append(cell.value)
            for at in cell.span:
                self._written(cell.literal)[at], text = quoted(text)[1:-1], ""
        if text:
            raise Unfit

    def _written(self, literal: Node) -> list[str]:
        if literal not in self._letters:
            holder = next((each for each in literal.upward() if is_field(each)), NONE)
            if holder and len(uses(holder)) > 1:
                raise Unfit  # Others read this constant.
            is_char = literal.kind == "character_literal"
            found = literal.characters
            self._letters[literal] = [quoted(c)[1:-1] if is_char else raw for c, raw in found]
        return self._letters[literal]

    def changes(self) -> list[Change]:
        texts = {literal: "".join(letters) for literal, letters in self._letters.items()}
        gone = set(self._dropped)
        hosts = dict.fromkeys(filter(None, map(_host, [*texts, *gone])))
        for host in hosts:
            _merge(_parts(host), texts, gone)
        found = list(_removals(gone))
        for literal, text in texts.items():
            if literal not in gone:
                edge = literal.delimiter.replace("'", '"')
                found.append(swap(literal, f"{edge}{text}{edge}"))
        return found


def _host(part: Node) -> Node:
    """The whole sum, or the whole chain of appends, that a node is a part of."""
    host = NONE
    if part.parent.kind == "binary_expression":
        host = part.parent
        while host.role == "left" and host.parent.op == "+":
            host = host.parent
    elif part.parent.parent.is_call("append"):
        host = part.parent.parent
        while host.role == "object" and host.parent.is_call("append"):
            host = host.parent
    return host


def _parts(host: Node) -> list[Node]:
    if host.kind == "binary_expression":
        return host.operands
    return [*_parts(host["object"]), *host.arguments] if host.is_call("append") else []


def _merge(parts: list[Node], texts: dict[Node, str], gone: set[Node]) -> None:
    """Join the literals that a hole no longer parts, and drop those that are left empty."""
    last = NONE
    for part in (each for each in parts if each not in gone):
        is_plain = part in texts and part.delimiter != '"""'
        if is_plain and last and "\n" not in part.code[last.end : part.start]:
            texts[last] += texts[part]
            gone.add(part)
        elif is_plain and not texts[part] and (part is not parts[0] or part.role != "left"):
            gone.add(part)
        else:
            last = part if is_plain else NONE


def _removals(gone: set[Node]) -> Iterator[Change]:
    hosts: dict[Node, list[Node]] = defaultdict(list)
    for node in sorted(gone, key=lambda node: node.start):
        hosts[_host(node)].append(node)
    for node in hosts.pop(NONE, []):
        call = node.parent.parent
        if not call.is_call("format|formatted") or node.kind in LITERALS:
            raise Unfit
        number = call.arguments.index(node)
        if not number and len(call.arguments) > 1:
            raise Unfit
        start = call.arguments[number - 1].end if number else node.start
        yield Change(node.source, start, node.end, "")
    for host, dropped in hosts.items():
        yield from _without(host, dropped)


def _without(host: Node, dropped: list[Node]) -> Iterator[Change]:
    unit, parts = host.source, _parts(host)
    if host.kind == "binary_expression":
        kept = [part for part in parts if part not in dropped]
        if not kept:
            raise Unfit
        yield Change(unit, host.start, kept[0].start, "")
        for before, part in pairwise(parts):
            if part in dropped and part.start > kept[0].start:
                yield Change(unit, before.end, part.end, "")
    elif len(dropped) == len(parts) and host.parent.kind == "expression_statement":
        if host.parent.parent.kind not in BLOCKS:
            raise Unfit
        yield remove(host.parent)
    else:
        for call in (part.parent.parent for part in dropped):
            yield Change(unit, call["object"].end, call.end, "")
