"""Fixes for memory that is read before it is set."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import allocations, is_realloc
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.syntax import NONE, Node, tight
from crs.platforms.native.templates.editing.statements import after, style_of
from crs.platforms.native.templates.fixes.uaf_realloc import settled_after
from crs.platforms.templating.fix import Change, Fix, fix, swap, weighted

# ASan fills new memory with this byte, and a pointer made of it is not even an address.
_FILL = "0xbebebebe"


def uninitialised(context: CrashContext) -> Iterator[Fix]:
    crash = context.crash
    unset = "uninitialized" in crash.kind
    if unset or crash.kind in ("SEGV", "bad-free"):
        weight = 1 if unset else 0.9 if not context.is_null or crash.kind == "bad-free" else 0.35
        yield from weighted(weight, _locals(context))
        yield from weighted(weight, _members(context))
    for made, weight in allocations(context) if unset else ():
        yield from weighted(weight, _zeroed(made.function, made.call, made.size))
    if unset:
        yield from _cleared_in_part(context)


def _cleared_in_part(context: CrashContext) -> Iterator[Fix]:
    """`memset` is given a count of elements, or the size of a pointer."""
    for function in context.suspects:
        for call in (c for c in function.calls if c.callee == "memset" and len(c.arguments) == 3):
            target, _, size = call.arguments
            kind, name = context.program.type_of(function, target.bare), target.bare.text
            why = f"{function.name}() cleared only a part of `{name}`."
            if kind.levels and not kind.of_bytes and "sizeof" not in size.text:
                whole = (
                    f"sizeof({name})" if kind.is_array else f"{tight(size.text)} * sizeof(*{name})"
                )
                yield fix(swap(size, whole), why, 1.3)
            elif not kind.is_array and size.text == f"sizeof({name})":
                yield fix(swap(size, f"sizeof(*{name})"), why, 1.3)


def _locals(context: CrashContext) -> Iterator[Fix]:
    variable = context.crash.variable
    for site in [*context.allocated[:1], *context.stack[:3]]:
        function = site.function
        used = site.point.statement.paths
        for name, (declared, *_) in function.variables.items():
            declaration = declared.inside("declaration")
            is_set = declared.inside("init_declarator") or "static" in declaration.text
            if not declaration or is_set:
                continue
            given = flow.stores_to(function, name)
            set_first = any(s.value and flow.dominates(s.node, site.point) for s in given)
            jumps = site.point.statement.start > min(
                (n.start for n in function.body.find("labeled_statement")), default=function.end
            )
            kind = context.program.declared_type(declared)
            plain = not context.program.members(kind.base) or "*" in declared.parent.text
            if name == variable or (
                not variable and plain and name in used and (jumps or not set_first)
            ):
                whole = kind.is_array or (not kind.levels and context.program.members(kind.base))
                value = "{0}" if whole else style_of(function).null if kind.levels else "0"
                end = next(node for node in declared.upward() if node.parent is declaration).end
                why = f"{function.name}() could use `{name}` before setting it."
                yield fix(
                    Change(function.source, end, end, f" = {value}"), why, 1.2 if variable else 0.9
                )


def _members(context: CrashContext) -> Iterator[Fix]:
    """A struct from `malloc`, of which the crash reads a member that its constructor never sets."""
    program = context.program
    read = {
        (program.type_of(site.function, node["argument"]).base, node["field"].text)
        for site in context.stack[:3]
        for value in [site.evaluated, *flow.values(site.function, site.point.statement.paths)]
        for node in value.find("field_expression")
    }
    for base, field in sorted(each for each in read if each[0]):
        allocators = (site.function for site in context.allocated[:3])
        for function in dict.fromkeys(
            [*program.users(base), *allocators, *context.guilty_functions]
        ):
            for store in flow.stores(function):
                call = store.value.bare
                if not re.search(r"(?i)malloc$", call.callee) or "memset" in function.text:
                    continue
                kind = program.type_of(function, store.target)
                member = f"{store.target}->{field}"
                blocks = (s.node.statement.parent for s in flow.stores_to(function, member))
                always = store.node.statement.parent in blocks
                if kind.base == base and len(kind.levels) == 1 and not always:
                    is_filled = _FILL in context.crash.text or (context.crash.address or 0) >> 62
                    sure = is_filled or context.allocated
                    yield from weighted(
                        1.1 if sure else 0.6, _zeroed(function, call, call["arguments"].last)
                    )


def _zeroed(function: Function, call: Node, size: Node) -> Iterator[Fix]:
    target = flow.target_of(function, call)
    why = f"{function.name}() left new memory unset, and it was read. It now starts as zeros."
    if call.callee == "malloc":
        yield fix(swap(call, f"calloc(1, {size.text})"), why, 1)
    elif target and not is_realloc(call):
        statement = settled_after(function, call, "", NONE)
        yield fix(after(function, statement, [f"memset({target}, 0, {size.text});"]), why, 1)
