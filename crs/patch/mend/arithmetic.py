"""Fixes to arithmetic: sizes that wrap or are cut short, divisions and shifts."""

import re
from collections.abc import Iterator

from crs.patch.mend import flow
from crs.patch.mend.compare import Test, any_of, none_of
from crs.patch.mend.fix import Change, Fix, fix, swap
from crs.patch.mend.growth import allocations
from crs.patch.mend.guards import Danger, remedies
from crs.patch.mend.scene import Scene, Site
from crs.patch.mend.source import Function
from crs.patch.mend.tree import LOOPS, Node, expression, tight

_MOST = {4: "0x7fffffff", 8: "0x7fffffffffffffff"}


def arithmetic(scene: Scene) -> Iterator[Fix]:
    if scene.stack:
        site = scene.stack[0]
        for node in site.nodes:
            if node.kind in (
                "binary_expression",
                "assignment_expression",
                "unary_expression",
                "update_expression",
            ):
                weight = 1 if node is site.point or not site.column else 0.7
                yield from (each.times(weight) for each in _undefined(scene, site, node))
    if scene.is_overrun:
        for made, weight in allocations(scene):
            for each in _wrapped(scene, made.function, made.size, made.call, 0):
                yield each.times(weight)
        for site, weight in scene.frames(3):
            for test, _ in list(flow.conditions(site.point))[:6]:
                if test.op in (
                    "<",
                    "<=",
                    ">",
                    ">=",
                ) and test.paths & site.point.statement.paths | _feeds(site, test):
                    for side in test.children:
                        yield from (
                            e.times(0.7 * weight)
                            for e in _wrapped(scene, site.function, side, test, 0)
                        )


def _feeds(site: Site, test: Node) -> set[str]:
    given = (s for name in test.paths for s in flow.stores_to(site.function, name))
    return {name for store in given for name in store.value.paths} & site.point.statement.paths


def _guard(
    scene: Scene, function: Function, node: Node, tests: list[Test], what: str, score: float
) -> Iterator[Fix]:
    if all(flow.pure(scene.program, side) for left, _, right in tests for side in (left, right)):
        for remedy in remedies(
            scene.program, function, [Danger(node, any_of(tests), none_of(tests))]
        ):
            why = f"In {function.name}(), `{node.text}` {what}. It now {remedy.how} in that case."
            yield fix(remedy.changes, why, score * remedy.score)


def _limit(function: Function, width: int) -> str:
    named = {4: "INT_MAX", 8: "LLONG_MAX"}[width]
    return named if "limits.h" in function.source.text else _MOST[width]


def _undefined(scene: Scene, site: Site, node: Node) -> Iterator[Fix]:
    function, crash, op = site.function, scene.crash, node.op.rstrip("=")
    left, right = tight(node.first.text), tight(node["right"].text)
    kind = scene.program.type_of(function, node.first)
    wide = re.search(r"type '[^']*(long|64)", crash.text) or kind.width == 8
    most = _limit(function, 8 if wide else 4)
    if (
        op in ("/", "%")
        and node["right"].paths
        and re.search(r"FPE|divide|signed-integer", crash.kind)
    ):
        zero = [(right, "==", "0")]
        yield from _guard(scene, function, node, zero, "could divide by zero", 1)
        if kind.signed and scene.program.type_of(function, node["right"]).signed:
            unsafe = f"{right} == 0 || ({right} == -1 && {left} == -{most} - 1)"
            for remedy in remedies(scene.program, function, [Danger(node, unsafe, f"!({unsafe})")]):
                why = (
                    f"In {function.name}(), `{node.text}` could divide by zero or overflow."
                    f" It now {remedy.how} in those cases."
                )
                yield fix(remedy.changes, why, 1.05 * remedy.score)
        if node.kind == "binary_expression":
            why = f"In {function.name}(), `{node.text}` could divide by zero. It now gives 0."
            yield fix(swap(function, node, f"({right} ? {node.text} : 0)"), why, 0.6)
    elif op in ("<<", ">>") and "shift" in crash.kind:
        bits = re.search(r"for (\d+)-bit", crash.text)
        width = int(bits[1]) if bits else 64 if wide else 32
        cast = f"(unsigned{' long long' if width == 64 else ''})"
        unsigned = (
            [swap(function, node.first, cast + left)]
            if op == "<<" == node.op and (kind.signed or kind.width < 4)
            else []
        )
        if crash.kind == "invalid-shift-base" and unsigned:
            yield fix(
                unsigned,
                f"In {function.name}(), `{node.text}` shifted into the sign. It is now unsigned.",
                1.1,
            )
        if node["right"].paths:
            tests = [(right, "<", "0")] * scene.program.type_of(function, node["right"]).signed + [
                (right, ">=", str(width))
            ]
            for each in _guard(scene, function, node, tests, "could shift too far", 1.2):
                both = fix([*each.changes, *unsigned], each.why, each.score)
                yield both if both.texts() else each
    elif op in ("+", "-", "*", "++", "--") and "integer-overflow" in crash.kind:
        yield from _overflow(scene, function, node, most)


def _overflow(scene: Scene, function: Function, node: Node, most: str) -> Iterator[Fix]:
    op, left, right = node.op[0], tight(node.first.text), tight(node["right"].text or "1")
    what = "could overflow"
    if node.kind == "unary_expression":
        yield from _guard(scene, function, node, [(left, "<", f"-{most}")], what, 1)
        return
    kept = next((s.target for s in flow.stores(function) if s.node is node or node in s.value), "")
    if scene.program.type_of(function, kept).width == 4 and not node.inside(*LOOPS):
        wide = "int64_t" if "int64_t" in function.source.code else "long long"
        changes = _widen(function, kept, wide)
        if changes and node.kind == "binary_expression":
            changes.append(swap(function, node.first, f"({wide}){left}"))
        tests = (
            t for t in function.body.find("binary_expression") if t.op in ("<", ">", "<=", ">=")
        )
        limited = any(t.start > node.end and kept in t.paths for t in tests)
        why = f"In {function.name}(), `{node.text}` {what}. `{kept}` is now wide enough for it."
        yield fix(changes, why, 1.25 if limited else 0.6)
    whole = node.wrapped.parent if node.op == "*" and node.wrapped.parent.op == "+" else node
    product = whole["left"].bare
    if whole.op == "+" and product.op == "*" and not product["right"].paths:
        # Digits are being gathered into a number.
        limit = f"({most} - {tight(whole['right'].text)}) / {product['right'].text}"
        yield from _guard(scene, function, whole, [(product["left"].text, ">", limit)], what, 1.2)
    least = f"-{most} - 1"
    if op == "*":
        unsafe = f"{right} != 0 && ({left} > {most} / {right} || {left} < -{most} / {right})"
        unsafe = (
            f"{left} < 0 || {right} < 0 || ({right} != 0 && {left} > {most} / {right})"
            if min(scene.crash.operands, default=0) >= 0
            else unsafe
        )
    elif op == "+":
        unsafe = f"{right} > 0 ? {left} > {most} - {right} : {left} < {least} - {right}"
    else:
        unsafe = f"{right} < 0 ? {left} > {most} + {right} : {left} < {least} + {right}"
    if not expression(right).paths:
        unsafe = {
            "*": f"{left} > {most} / {right} || {left} < -{most} / {right}",
            "+": f"{left} > {most} - {right}",
            "-": f"{left} < {least} + {right}",
        }[op]
    if flow.pure(scene.program, unsafe):
        for remedy in remedies(scene.program, function, [Danger(node, unsafe, f"!({unsafe})")]):
            why = f"In {function.name}(), `{node.text}` {what}. It now {remedy.how} in that case."
            yield fix(remedy.changes, why, remedy.score)
    if node.kind == "binary_expression":
        store = next((s for s in flow.stores(function) if node in s.value), None)
        into = scene.program.type_of(function, store.target).width if store else 0
        change = swap(function, node.first, f"({'long long' if into == 8 else 'unsigned'}){left}")
        hashing = re.search(r"(?i)hash|sum|crc|seed", function.name + node.text)
        yield fix(
            change,
            f"In {function.name}(), `{node.text}` {what}."
            " It is now worked out in a type that holds it.",
            1.3 if into == 8 or hashing else 0.5,
        )


def _wrapped(scene: Scene, function: Function, value: Node, at: Node, depth: int) -> Iterator[Fix]:
    """A size that comes out too small, since it is worked out or kept in too few bits."""
    program = scene.program
    for node in value.find("binary_expression"):
        kinds = [program.type_of(function, side) for side in node.children]
        variable = [
            side
            for side in node.children
            if any(not p.isupper() for p in side.paths) and "sizeof" not in side.text
        ]
        if node.op not in ("*", "+", "<<") or not variable or any(k.levels for k in kinds):
            continue
        large = [
            s
            for s in variable
            if program.type_of(function, s).width >= 4 and not s.text.startswith("strlen")
        ]
        if scene.guilty and function not in scene.guilty_functions:
            continue
        if not large and not (node.op != "+" and len(variable) == 2):
            continue
        likely = 0.8 if node.op != "+" else 0.45
        wild = scene.crash.offset != scene.crash.region or (scene.crash.size or 0) > 1 << 20
        if max(kind.width for kind in kinds) < 8:
            most = _limit(function, 4)
            widened = [
                swap(function, node.first, f"(size_t){tight(node.first.text)}"),
                *_widen_target(scene, function, node),
            ]
            if at.op:
                why = (
                    f"In {function.name}(), `{node.text}` could wrap and pass the test."
                    " It is now worked out in `size_t`."
                )
                yield fix(
                    widened, why, 1.2 if wild or node.op == "*" or len(variable) == 2 else 0.6
                )
        else:
            most = "(size_t)-1" if "stdint.h" not in function.source.text else "SIZE_MAX"
            likely *= 0.6
        one, other = (
            tight(s.text)
            for s in (node.children if node.first in variable else node.children[::-1])
        )
        if node.op == "*" and len(variable) == 2:
            unsafe = f"{other} != 0 && {one} > {most} / {other}"
        else:
            unsafe = {
                "*": f"{one} > {most} / {other}",
                "+": f"{one} > {most} - {other}",
                "<<": f"{one} > {most} >> {other}",
            }[node.op]
        if flow.pure(program, unsafe) and not at.op:
            small = (scene.crash.region or 0) < 4096
            for remedy in remedies(program, function, [Danger(node, unsafe, f"!({unsafe})")]):
                why = (
                    f"In {function.name}(), the size `{node.text}` could wrap."
                    f" It now {remedy.how} in that case."
                )
                yield fix(remedy.changes, why, likely * remedy.score * (1 if small else 0.8))
    for cast in value.find("cast_expression"):
        if (
            0
            < program.named(cast["type"].text).width
            < program.type_of(function, cast["value"]).width
            and program.named(cast["type"].text).width < 4
        ):
            why = f"In {function.name}(), `{cast.text}` cut a size short."
            yield fix(
                [swap(function, cast, cast["value"].text), *_widen_target(scene, function, cast)],
                why,
                1.1,
            )
    for name in sorted(value.paths) if depth < 2 else ():
        given = [s for s in flow.stores_to(function, name) if s.node.end <= at.start]
        kind = program.type_of(function, name)
        for store in given:
            source = store.value or store.node["right"]
            wider = (
                program.type_of(function, source.bare).width > kind.width
                or store.step is not None
                or source.bare.op in ("+", "*")
            )
            if 0 < kind.width < 4 and wider and (changes := _widen(function, name)):
                casts = [
                    swap(function, s.value, s.value["value"].text)
                    for s in given
                    if s.value.kind == "cast_expression"
                ]
                why = f"In {function.name}(), `{name}` was too narrow for the size that it holds."
                yield fix([*changes, *casts], why, 1.3)
            yield from _wrapped(scene, function, source, at, depth + 1)


def _widen_target(scene: Scene, function: Function, node: Node) -> list[Change]:
    store = next((s for s in flow.stores(function) if node in s.value), None)
    narrow = store and scene.program.type_of(function, store.target).width < 8
    return _widen(function, store.target) if store and narrow else []


def _widen(function: Function, name: str, wide: str = "size_t") -> list[Change]:
    """Declare a local with a wider type, apart from any that it is declared with."""
    for declared in function.variables.get(name, [])[:1]:
        declaration = declared.inside("declaration")
        parts = [part for part in declaration.children if part.role == "declarator"]
        if len(parts) == 1:
            return [swap(function, declaration["type"], wide)]
        if parts:
            indent = function.source.indent_at(declaration.start)
            lines = (
                f"{wide if declared in part else declaration['type'].text} {part.text};"
                for part in parts
            )
            return [swap(function, declaration, f"\n{indent}".join(lines))]
    return []
