"""The two ends of a use after free: the calls that freed, and where the stale pointer was kept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import (
    CrashContext,
    CrashSite,
    passed,
    pointers,
)
from crs.platforms.native.templates.analysis.symbols import Type
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node, expression, rename


@dataclass(frozen=True)
class Free:
    """A call that frees `pointer`, itself or further down."""

    function: Function
    call: Node
    pointer: str
    score: float


@dataclass(frozen=True)
class Holder:
    """An expression that still had the freed address when `node` read it."""

    function: Function
    node: Node
    text: str
    score: float

    @property
    def lasting(self) -> bool:
        return self.text not in self.function.variables


def frees(context: CrashContext, stack: Sequence[CrashSite]) -> list[Free]:
    """From the innermost call outwards, for as long as the pointer can be followed."""
    found: list[Free] = []
    weight = 1.0
    for site in stack[:7]:
        function, call = site.function, site.call
        pointer = _followed(found[-1], call) if found else ""
        lost = not found or _is_wrapper(found[-1]) or "alloc" in found[-1].function.name.lower()
        if not pointer and lost and call.arguments:
            typed = [a for a in call.arguments if not context.program.type_of(function, a).width]
            pointers_ = [a for a in typed if context.program.type_of(function, a).levels] or typed
            pointer = (pointers_ or call.arguments)[-1].bare.text
        if not pointer:
            break
        found.append(Free(function, call, pointer, weight))
        # A function that only frees what it is given is not where the mistake is.
        if _is_wrapper(found[-1]) and site is not stack[-1]:
            found[-1] = replace(found[-1], score=weight * 0.45)
        else:
            weight *= 0.75
    return found


def _followed(below: Free, call: Node) -> str:
    """What a function frees, as its caller names it."""
    inner = below.pointer
    given = flow.definitions(below.function, inner, below.call)
    if inner not in below.function.parameters and len(given) == 1:
        inner = given[0].value.bare.text
    own = expression(inner).paths & below.function.variables.keys()
    arguments = passed(below.function, call)
    return rename(inner, arguments) if own and own <= arguments.keys() else ""


def _is_wrapper(free: Free) -> bool:
    function = free.function
    plain = len(function.parameters) == 1 or len(function.calls) == 1 == len(
        function.body.statements
    )
    named = RELEASE.search(function.name) or len(function.body.statements) == 1
    untyped = any(
        "void" in name.inside("parameter_declaration").text
        for name, *_ in function.variables.values()
    )
    given = free.pointer in function.parameters or (untyped and free.pointer in function.variables)
    return given and bool((named and plain) or re.search(r"(?i)free|realloc", function.name))


def holders(context: CrashContext) -> list[Holder]:
    if not context.stack:
        return []
    top = context.stack[0]
    if context.crash.kind == "double-free":
        starts = [(f.call, f.pointer, 1.0) for f in frees(context, context.stack)[:1]]
    else:
        starts = [(node, node.text, score) for node, score in pointers(context, top)[:3]]
    found: dict[tuple[Function, str], Holder] = {}
    for node, text, score in starts:
        for holder in _origins(context, Holder(top.function, node, text, score), 0):
            found.setdefault((holder.function, holder.text), holder)
    return list(found.values())


def _origins(context: CrashContext, holder: Holder, depth: int) -> Iterator[Holder]:
    yield holder
    function, text = holder.function, holder.text
    if depth > 6:
        return
    loop = holder.node.inside(*LOOPS)
    given = flow.definitions(function, text, holder.node)
    given += [
        s for s in flow.stores_to(function, text) if s.value and s.node in loop and s not in given
    ]
    values = [(s.value.bare, s.node) for s in given if text in function.variables]
    for value, node in values:
        while value.op in ("+", "&") or (
            value.kind == "subscript_expression" and value.parent.op == "&"
        ):
            value = value.first.bare
        if value.kind == "call_expression":
            callee = context.program.function(value.callee)
            returns = callee.body.find("return_statement") if callee else []
            for result in returns if callee is not function else ():
                if callee and result.first.paths - set(flow.NULLS):
                    inner = Holder(callee, result, result.first.bare.text, holder.score * 0.9)
                    yield from _origins(context, inner, depth + 3)
        elif value.paths and value.text not in flow.NULLS:
            further = Holder(function, node, value.text, holder.score * 0.98)
            yield from [further] if text in value.paths else _origins(context, further, depth + 2)
    site = context.caller_of(function)
    own = expression(text).paths & function.variables.keys()
    is_passed = own and own <= set(function.parameters)
    if site and site.call and is_passed and site.function is not function:
        outside = rename(text, passed(function, site.call))
        further = Holder(site.function, site.call, outside.lstrip("&"), holder.score * 0.98)
        yield from _origins(context, further, depth + 1)


def reachable(
    context: CrashContext, function: Function, wanted: Type, at: Node, avoid: str
) -> Iterator[str]:
    """Ways to name a struct of some type at a node, each with the `->` or `.` that follows it."""
    program, members = context.program, context.program.members
    given = {store.target for store in flow.stores(function) if store.node.end <= at.start}
    given.update(function.parameters)
    names = [
        name for name in function.variables if name in given and function.declaration(name, at)
    ]
    level = [(name, program.type_of(function, name)) for name in names]
    for _ in range(3):
        deeper = []
        for text, kind in level:
            if len(kind.levels) > 1 or kind.is_array:
                continue
            prefix = text + ("->" if kind.levels else ".")
            if kind.base == wanted.base or members(kind.base) is members(wanted.base):
                if text != avoid:
                    yield prefix
            else:
                fields = program.fields(kind).items()
                deeper += [(prefix + name, each) for name, each in fields if not each.width]
        level = deeper[:60]


def tail(text: str) -> str:
    """The last member of a path, without any index."""
    return "".join(re.findall(r"\w+", re.sub(r"\[.*?\]", "", text))[-1:])
