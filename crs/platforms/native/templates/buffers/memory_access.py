"""The reads and writes of memory in a function, each as a pointer, an offset and a length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import passed
from crs.platforms.native.templates.analysis.sums import ONE, ZERO, Sum, linear
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import NONE, Node, expression, rename, tight
from crs.platforms.native.templates.buffers import string_lengths

# By the ending of a name, as projects wrap them: the argument written, those read, and the length.
_SIZED: tuple[tuple[str, int | None, tuple[int, ...], int], ...] = (
    (r"mem_?p?(cpy|copy|move)(_chk)?", 0, (1,), 2),
    (r"str[nl]cpy|stpncpy|memset", 0, (), 2),
    (r"copy_from_user|strncpy_from_user|strscpy", 0, (), 2),
    (r"copy_to_user", None, (1,), 2),
    (r"memcmp|bcmp", None, (0, 1), 2),
    (r"strn(case)?cmp", None, (0, 1), 2),
    (r"memr?chr", None, (0,), 2),
    (r"v?snprintf|bzero|memzero|fgets|strftime", 0, (), 1),
    (r"^(p?read|recv)", 1, (), 2),
    (r"^(p?write|send)", None, (1,), 2),
)
_KINDS = ("call_expression", "subscript_expression", "pointer_expression", "field_expression")
_SMALL_FUNCTION = 1200


@dataclass(frozen=True)
class Access:
    """A read or a write of `length` elements, or bytes if `in_bytes`, as `count` states it."""

    node: Node
    pointer: str
    offset: Sum
    length: Sum
    write: bool
    in_bytes: bool = False
    count: Node = NONE
    indirect: bool = False

    @property
    def reach(self) -> Sum:
        return self.offset + self.length

    @property
    def terminates(self) -> bool:
        """Whether it stores the zero that ends a string or a list."""
        store = self.node.parent
        return self.node.role == "left" and store["right"].bare.text in ("0", "'\\0'", "NULL")


def split(program: CProgram, function: Function, node: Node) -> tuple[str, Sum]:
    """A pointer expression, as the pointer that it starts from and the offset from that."""
    node = node.bare
    if node.op == "&" and node.first.bare.kind == "subscript_expression":
        pointer, offset = split(program, function, node.first.bare["argument"])
        return pointer, offset + linear(node.first.bare["index"])
    value = linear(node)
    typed = [name for name in value.added if program.type_of(function, name).levels]
    pointer = next(iter(typed or value.added), node.text)
    return pointer, value - Sum.term(pointer)


@lru_cache(maxsize=512)
def accesses(program: CProgram, function: Function, depth: int = 0) -> list[Access]:
    found = []
    for node in function.body.all:
        if node.kind in _KINDS:
            found += at(program, function, node, depth)
    return found


def at(program: CProgram, function: Function, node: Node, depth: int = 0) -> list[Access]:
    """What one node accesses itself, or through the small function or macro that it calls."""
    if node.inside("sizeof_expression"):
        return []
    if node.kind == "call_expression":
        found = list(_library(program, function, node))
        return found or (list(_through(program, function, node, depth)) if depth < 2 else [])
    if node.kind == "subscript_expression":
        pointer, offset = split(program, function, node["argument"])
        offset += linear(node["index"])
    elif (node.kind, node.op) in (("pointer_expression", "*"), ("field_expression", "->")):
        pointer, offset = split(program, function, node["argument"])
    else:
        return []
    whole = node.wrapped
    while whole.role == "argument" and whole.parent.op == ".":
        whole = whole.parent
    if whole.parent.op == "&" and whole.parent.kind == "pointer_expression":
        return []
    write = whole.parent.kind == "update_expression" or (
        whole.role == "left" and whole.parent.kind == "assignment_expression"
    )
    length = ONE
    cast = node["argument"]
    cast = cast.last if cast.kind == "parenthesized_expression" else cast
    if cast.kind == "cast_expression" and program.type_of(function, pointer).of_bytes:
        wide = program.named(cast["type"].text)
        if not wide.of_bytes:
            length = Sum.term(f"sizeof({cast['type'].text.rstrip('* ').removeprefix('const ')})")
    return [Access(node, pointer, offset, length, write)]


def _library(program: CProgram, function: Function, call: Node) -> Iterator[Access]:
    name, arguments = call.callee, call.arguments

    def on(number: int, length: Sum, write: bool, count: Node = NONE) -> Access:
        pointer, offset = split(program, function, arguments[number])
        return Access(call, pointer, offset, length, write, True, count)

    def length_of(number: int) -> Sum:
        return string_lengths.string_length(arguments[number])

    for pattern, written, read, counted in _SIZED:
        if re.search(f"(?:{pattern})$", name, re.IGNORECASE):
            if len(arguments) > max(counted, written or 0):
                count = arguments[counted]
                yield from (on(n, linear(count), True, count) for n in [written] if n is not None)
                strings = (n for n in read if arguments[n].bare.kind != "string_literal")
                yield from (on(n, linear(count), False, count) for n in strings)
            return
    if name in ("fread", "fwrite") and len(arguments) == 4:
        size = f"{tight(arguments[1].text)} * {tight(arguments[2].text)}"
        yield on(0, linear(size), name == "fread")
    elif re.search(r"st[rp]cpy$", name) and len(arguments) == 2:
        yield on(0, length_of(1) + 1, True)
    elif name.endswith("strcat") and len(arguments) == 2:
        yield on(0, length_of(0) + length_of(1) + 1, True)
    elif name.endswith("strncat") and len(arguments) == 3:
        yield on(0, length_of(0) + linear(arguments[2]) + 1, True)
    elif name == "sprintf" and (length := string_lengths.longest(program, function, arguments[1:])):
        yield on(0, length + 1, True)


def _through(program: CProgram, function: Function, call: Node, depth: int) -> Iterator[Access]:
    macro = program.macro(call.callee) if call.callee and call.bare is call else None
    if macro and macro.parameters:
        given = dict(zip(macro.parameters, (each.text for each in call.arguments), strict=False))
        for node in expression(rename(macro.body, given)).all:
            for access in at(program, function, node, depth + 1):
                yield replace(access, node=call, count=NONE)
        return
    handed = depth == 0 and any(program.type_of(function, each).of_bytes for each in call.arguments)
    callee = program.function(call.callee) if call.callee and handed else None
    if callee and callee is not function and len(callee.text) < _SMALL_FUNCTION:
        for access in accesses(program, callee, depth + 1):
            # What the callee does only after a test is its own business.
            tests = (test for test, _ in flow.conditions(access.node))
            if all(test.inside("for_statement")["condition"] is test for test in tests):
                yield from lifted(program, callee, access, function, call)


def lifted(
    program: CProgram, callee: Function, access: Access, caller: Function, call: Node
) -> Iterator[Access]:
    """An access through a parameter, as the call sees it."""
    _, offset = over_loops(callee, access.offset, access.node)
    given = passed(callee, call)
    entry = Node("entry", callee.source, callee.start, callee.start, NONE)
    root = access.pointer
    if root not in given or access.node.op == "->":
        return
    if flow.advanced(callee, root):
        moved = flow.carried(callee, Sum.term(root), entry, access.node)
        if moved is None:
            return
        offset += Sum.term(root) - moved
    locals_ = (offset + access.length).paths | access.length.paths
    if any(n in callee.variables and (n not in given or flow.advanced(callee, n)) for n in locals_):
        return
    argument = call.arguments[callee.parameters.index(root)]
    pointer, start = split(program, caller, argument)
    length = access.length.renamed(given)
    offset = start + offset.renamed(given)
    yield Access(call, pointer, offset, length, access.write, access.in_bytes, indirect=True)


def over_loops(function: Function, value: Sum, node: Node) -> tuple[Node, Sum]:
    """The most that a sum comes to in the counting loops around a node, and the outermost one."""
    outermost = NONE
    for loop in node.upward():
        if loop.kind != "for_statement" or node not in loop["body"]:
            continue
        fact = flow.fact_of(loop["condition"].bare, True)
        steps = [s for s in flow.stores(function) if s.node in loop["update"] and s.step == ONE]
        changed = flow.changed_in(function, loop["body"])
        counter = steps[0].target if steps else ""
        if not fact or fact.excess.factor(counter) != 1 or changed & (value + fact.excess).paths:
            break
        if counter in changed or value.factor(counter) <= 0:
            break
        outermost, value = loop, value.put(counter, Sum.term(counter) - fact.excess)
    return outermost, value


def followed(program: CProgram, function: Function, access: Access) -> Access | None:
    """An access through a local that only names a place in something else, as one to that."""
    given = flow.definitions(function, access.pointer, access.node)
    if len(given) != 1 or access.pointer not in function.variables:
        return None
    store, value = given[0], given[0].value.bare
    if flow.advanced(function, access.pointer) and access.node.op != "->":
        return None
    if value.kind in ("call_expression", "conditional_expression", "initializer_list"):
        return None
    pointer, offset = split(program, function, value)
    if pointer == access.pointer or pointer in flow.NULLS or pointer.startswith(("&", '"')):
        return None
    moved = replace(access, pointer=pointer, offset=offset + access.offset)
    stale = {s.target for s in flow.between(function, store.node, access.node)}
    stale |= flow.changed_in(function, value)
    if offset != ZERO and not access.reach.terms:
        return replace(moved, node=store.value, count=NONE)
    return None if stale & value.paths else moved
