"""Fixes for memory that is read before it is set, or after its scope, and for leaks."""

import re
from collections.abc import Iterator

from crs.crash.lsan import LEAK
from crs.platforms.native.templates import flow
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.native.templates.exits import held
from crs.platforms.native.templates.growth import allocations
from crs.platforms.native.templates.source import Function
from crs.platforms.native.templates.stale import settled_after
from crs.platforms.native.templates.syntax import tight
from crs.platforms.native.templates.writing import after, before, declare, remove, style_of, swap
from crs.platforms.templating.fix import Change, Fix, fix
from crs.platforms.templating.tree import NONE, Node

# ASan fills new memory with this byte, and a pointer made of it is not even an address.
_FILL = "0xbebebebe"


def initial(context: CrashContext) -> Iterator[Fix]:
    crash = context.crash
    unset = "uninitialized" in crash.kind
    if unset or crash.kind in ("SEGV", "bad-free"):
        weight = 1 if unset else 0.9 if not context.is_null or crash.kind == "bad-free" else 0.35
        yield from (each.times(weight) for each in _locals(context))
        yield from (each.times(weight) for each in _members(context))
    for made, weight in allocations(context) if unset else ():
        yield from (each.times(weight) for each in _zeroed(made.function, made.call, made.size))
    if unset:
        yield from _cleared_in_part(context)
    if crash.kind in ("stack-use-after-scope", "stack-use-after-return"):
        yield from _outlived(context)
    if crash.kind == LEAK:
        yield from _leaks(context)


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
                yield fix(swap(function, size, whole), why, 1.3)
            elif not kind.is_array and size.text == f"sizeof({name})":
                yield fix(swap(function, size, f"sizeof(*{name})"), why, 1.3)


def _locals(context: CrashContext) -> Iterator[Fix]:
    variable = context.crash.variable
    for site in [*context.allocated[:1], *context.stack[:3]]:
        function = site.function
        used = site.point.statement.paths
        for name, (declared, *_) in function.variables.items():
            declaration = declared.inside("declaration")
            if (
                not declaration
                or declared.inside("init_declarator")
                or "static" in declaration.text
            ):
                continue
            set_first = any(
                s.value and flow.dominates(s.node, site.point)
                for s in flow.stores_to(function, name)
            )
            jumps = site.point.statement.start > min(
                (n.start for n in function.body.find("labeled_statement")), default=function.end
            )
            plain = (
                not context.program.members(context.program.declared_type(declared).base)
                or "*" in declared.parent.text
            )
            if name == variable or (
                not variable and plain and name in used and (jumps or not set_first)
            ):
                kind = context.program.declared_type(declared)
                whole = kind.is_array or (not kind.levels and context.program.members(kind.base))
                value = "{0}" if whole else style_of(function).null if kind.levels else "0"
                end = next(node for node in declared.upward() if node.parent is declaration).end
                why = f"{function.name}() could use `{name}` before setting it."
                yield fix(
                    Change(function.source, end, end, f" = {value}"), why, 1.2 if variable else 0.9
                )


def _members(context: CrashContext) -> Iterator[Fix]:
    """A struct from `malloc`, of which the crash reads a member that its maker never sets."""
    program = context.program
    read = {
        (program.type_of(site.function, node["argument"]).base, node["field"].text)
        for site in context.stack[:3]
        for value in [
            site.point.statement["condition"] or site.point.statement,
            *(
                s.value
                for s in flow.stores(site.function)
                if s.target in site.point.statement.paths
            ),
        ]
        for node in value.find("field_expression")
    }
    for base, field in sorted(each for each in read if each[0]):
        makers = [
            *program.users(base),
            *(site.function for site in context.allocated[:3]),
            *context.guilty_functions,
        ]
        for function in dict.fromkeys(makers):
            for store in flow.stores(function):
                call = store.value.bare
                if not re.search(r"(?i)malloc$", call.callee) or "memset" in function.text:
                    continue
                kind = program.type_of(function, store.target)
                member = f"{store.target}->{field}"
                always = any(
                    s.node.statement.parent is store.node.statement.parent
                    for s in flow.stores_to(function, member)
                )
                if kind.base == base and len(kind.levels) == 1 and not always:
                    sure = (
                        _FILL in context.crash.text
                        or (context.crash.address or 0) >> 62
                        or context.allocated
                    )
                    for each in _zeroed(function, call, call.arguments[-1]):
                        yield each.times(1.1 if sure else 0.6)


def _zeroed(function: Function, call: Node, size: Node) -> Iterator[Fix]:
    target = flow.target_of(function, call)
    why = f"{function.name}() left new memory unset, and it was read. It now starts as zeros."
    if call.callee == "malloc":
        yield fix(swap(function, call, f"calloc(1, {size.text})"), why, 1)
    elif target and "realloc" not in call.callee.lower():
        statement = settled_after(function, call, "", NONE)
        yield fix(after(function, statement, [f"memset({target}, 0, {size.text});"]), why, 1)


def _outlived(context: CrashContext) -> Iterator[Fix]:
    for site in context.allocated[:1]:
        function = site.function
        for declared in function.variables.get(context.crash.variable, []):
            declaration = declared.inside("declaration")
            if not declaration or declared.inside("init_declarator"):
                continue
            why = f"`{declared.text}` of {function.name}() was used after its life had ended."
            if context.crash.kind.endswith("scope"):
                outermost = next(n for n in declaration.upward() if n.parent is function.body)
                moved = declare(function, outermost, declaration.text)
                yield fix(
                    [moved, *remove(function, declaration)],
                    f"{why} It now lasts for the whole call.",
                    1.2,
                )
            else:
                yield fix(
                    swap(function, declaration, f"static {declaration.text}"),
                    f"{why} It is now static.",
                    0.6,
                )


def _leaks(context: CrashContext) -> Iterator[Fix]:
    for site, weight in context.frames():
        function = site.function
        target = flow.target_of(function, site.call)
        changes = []
        for jump in function.body.find("return_statement"):
            failed = any(
                flow.null_test(*passed) == (target, True) for passed in flow.conditions(jump)
            )
            if target and not failed and target not in jump.paths:
                lines = [s.text for s in held(function, jump) if target in s.paths]
                changes += before(function, jump, lines) if lines else []
        if changes:
            yield fix(
                changes, f"{function.name}() could return without freeing `{target}`.", weight
            )
        if target and target not in function.variables and site.call.callee:
            why = f"{function.name}() replaced `{target}` without freeing it."
            yield fix(
                before(function, site.call.statement, [f"free({tight(target)});"]),
                why,
                0.6 * weight,
            )
