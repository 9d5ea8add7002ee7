"""Fixes for a size that wraps, or is kept in too few bits."""

from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import pure
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.syntax import Node, tight
from crs.platforms.native.templates.editing.guards import Danger, guards
from crs.platforms.templating.fix import Change, Fix, fix, swap

_INVERSE = {"*": "/", "+": "-", "<<": ">>"}
_MOST = {4: "0x7fffffff", 8: "0x7fffffffffffffff"}


def largest(function: Function, width: int) -> str:
    named = {4: "INT_MAX", 8: "LLONG_MAX"}[width]
    return named if "limits.h" in function.source.text else _MOST[width]


def wrapped(
    context: CrashContext, function: Function, value: Node, at: Node, depth: int
) -> Iterator[Fix]:
    """A size that comes out too small, since it is worked out or kept in too few bits."""
    program = context.program
    for node in value.find("binary_expression"):
        kinds = [program.type_of(function, side) for side in node.children]
        sides = (side for side in node.children if "sizeof" not in side.text)
        variable = [side for side in sides if any(not path.isupper() for path in side.paths)]
        if node.op not in ("*", "+", "<<") or not variable or any(k.levels for k in kinds):
            continue
        wide = (side for side in variable if program.type_of(function, side).width >= 4)
        large = [side for side in wide if not side.text.startswith("strlen")]
        if context.guilty and function not in context.guilty_functions:
            continue
        if not large and not (node.op != "+" and len(variable) == 2):
            continue
        likely = 0.8 if node.op != "+" else 0.45
        wild = context.crash.offset != context.crash.region or (context.crash.size or 0) > 1 << 20
        if max(kind.width for kind in kinds) < 8:
            most = largest(function, 4)
            widened = [swap(node.first, f"(size_t){tight(node.first.text)}")]
            widened += _widen_target(context, function, node)
            if at.op:
                why = f"In {function.name}(), `{node.text}` could wrap and pass the test."
                why += " It is now worked out in `size_t`."
                yield fix(
                    widened, why, 1.2 if wild or node.op == "*" or len(variable) == 2 else 0.6
                )
        else:
            most = "(size_t)-1" if "stdint.h" not in function.source.text else "SIZE_MAX"
            likely *= 0.6
        ordered = node.children if node.first in variable else node.children[::-1]
        one, other = tight(ordered[0].text), tight(ordered[-1].text)
        if node.op == "*" and len(variable) == 2:
            unsafe = f"{other} != 0 && {one} > {most} / {other}"
        else:
            unsafe = f"{one} > {most} {_INVERSE[node.op]} {other}"
        if pure(program, unsafe) and not at.op:
            likely *= 1 if (context.crash.region or 0) < 4096 else 0.8
            why = f"In {function.name}(), the size `{node.text}` could wrap."
            why += " It now $HOW in that case."
            yield from guards(program, function, Danger.when(node, unsafe), why, likely)
    for cast in value.find("cast_expression"):
        width = program.named(cast["type"].text).width
        if 0 < width < min(4, program.type_of(function, cast["value"]).width):
            why = f"In {function.name}(), `{cast.text}` cut a size short."
            yield fix(
                [swap(cast, cast["value"].text), *_widen_target(context, function, cast)], why, 1.1
            )
    for name in sorted(value.paths) if depth < 2 else ():
        given = [s for s in flow.stores_to(function, name) if s.node.end <= at.start]
        kind = program.type_of(function, name)
        for store in given:
            source = store.value or store.node["right"]
            wider = program.type_of(function, source.bare).width > kind.width
            wider = wider or store.step is not None or source.bare.op in ("+", "*")
            if 0 < kind.width < 4 and wider and (changes := widen(function, name)):
                cast_values = (s.value for s in given if s.value.kind == "cast_expression")
                casts = [swap(cast, cast["value"].text) for cast in cast_values]
                why = f"In {function.name}(), `{name}` was too narrow for the size that it holds."
                yield fix([*changes, *casts], why, 1.3)
            yield from wrapped(context, function, source, at, depth + 1)


def _widen_target(context: CrashContext, function: Function, node: Node) -> list[Change]:
    store = next((s for s in flow.stores(function) if node in s.value), None)
    narrow = store and context.program.type_of(function, store.target).width < 8
    return widen(function, store.target) if store and narrow else []


def widen(function: Function, name: str, wide: str = "size_t") -> list[Change]:
    """Declare a local with a wider type, apart from any that it is declared with."""
    for declared in function.variables.get(name, [])[:1]:
        declaration = declared.inside("declaration")
        parts = [part for part in declaration.children if part.role == "declarator"]
        if len(parts) == 1:
            return [swap(declaration["type"], wide)]
        if parts:
            indent = function.source.indent_at(declaration.start)
            kinds = (wide if declared in part else declaration["type"].text for part in parts)
            lines = (f"{kind} {part.text};" for kind, part in zip(kinds, parts, strict=True))
            return [swap(declaration, f"\n{indent}".join(lines))]
    return []
