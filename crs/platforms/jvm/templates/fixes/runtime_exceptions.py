"""Plain exceptions and integer overflow: a bound, a null check, or exact arithmetic."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.symbols import (
    declaration,
    declared_type,
    type_of,
    unit_of,
)
from crs.platforms.jvm.templates.analysis.syntax import LOOPS, Node, simple
from crs.platforms.jvm.templates.editing.guards import guard, refuse
from crs.platforms.jvm.templates.editing.statements import ahead, around, conditional, member
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt, fix, swap, swap_operator

_LARGEST = 1 << 24
_SIZED = r"ArrayList|HashMap|HashSet|StringBuilder|StringBuffer|allocate|repeat|ByteArray\w+"
_IS_NUMBER = """
    private static boolean $N(String text) {
        try {
            $CALL;
            return true;
        } catch (NumberFormatException e) {
            return false;
        }
    }"""

Condition = tuple[Node, str, str]
"""An expression that may throw, when it does, and the message to fail with."""


def _guarded(
    conditions: Callable[[CrashContext, Node], Iterator[Condition]],
) -> Callable[..., Iterator[Fix]]:
    """Guard all that may throw on the line, and then each alone."""

    def family(context: CrashContext) -> Iterator[Fix]:
        found = [each for node in context.stack[0].nodes for each in conditions(context, node)]
        unique = {test: (node, test, message) for node, test, message in found}.values()
        # What lies inside is evaluated first, and so is checked first.
        ordered = sorted(unique, key=lambda each: each[0].end)[:6]
        for number, some in enumerate([ordered, *([each] for each in ordered)] * bool(ordered)):
            tests = " or ".join(test for _, test, _ in some)
            thrown = simple(context.crash.kind)
            why = f"{some[0][0].where} throws {thrown} if {tests}. It now checks."
            yield from attempt(why, 0.7 if number else 0.9, _all, context, some)

    return family


def _all(context: CrashContext, conditions: list[Condition]) -> list[Change]:
    return [change for each in conditions for change in _one(context, *each)]


def _one(context: CrashContext, node: Node, test: str, message: str) -> list[Change]:
    try:
        return guard(context, node, test, message)
    except Unfit:
        # In a loop's test or behind `&&`, the comparison that holds it becomes false instead.
        for each in node.upward():
            whole = each.parent.role == "condition" or each.role == "condition"
            if whole or each.parent.op in ("&&", "||"):
                needs = each.parent.op == "||" or each.op == "||"
                return around(each, f"{'(' * needs}{_negated(test)} && ", ")" * needs)
        raise


def _negated(test: str) -> str:
    opposite = {" < ": " >= ", " >= ": " < ", " > ": " <= ", " == ": " != ", " || ": " && "}
    if test.startswith("!"):
        return test[1:]
    return re.sub("|".join(map(re.escape, opposite)), lambda found: opposite[found[0]], test)


def _size(holder: Node, call: Node) -> str:
    if call.kind == "array_access":
        return f"{holder.tight}.length"
    return f"{holder.tight}.{'length' if call.is_call('charAt|sub[sS].*') else 'size'}()"


def _before(index: Node) -> str:
    """The value that an index will have."""
    if index.kind == "update_expression":
        name = index.first.text
        return name if index.text.startswith(name) else f"{name} {index.text[0]} 1"
    return index.text if index.is_pure else ""


def _indices(_: CrashContext, node: Node) -> Iterator[Condition]:
    holder = node["array"] or node["object"]
    is_list = node.is_call("get|set|remove") and "List" in type_of(holder)
    if not holder.is_pure:
        return
    if node.kind == "array_access" or is_list or node.is_call("charAt"):
        index = _before(node["index"] or node.argument(0))
        size = _size(holder, node)
        if index.isdigit():
            yield node, f"{size} < {int(index) + 1}", "Index out of range"
        elif index:
            yield node, f"{index} < 0 || {index} >= {size}", "Index out of range"
    elif node.is_call("substring|subSequence") and all(each.is_pure for each in node.arguments):
        chain = ["0", *(each.text for each in node.arguments), _size(holder, node)]
        pairs = [(a, b) for a, b in pairwise(chain) if not (a + b).isdigit()]
        yield node, " || ".join(f"{b} < {a}" for a, b in pairs), "Range out of bounds"
    elif node.is_call("arraycopy") and all(each.is_pure for each in node.arguments):
        source, start, target, at, count = (each.tight for each in node.arguments)
        tests = [f"{each} < 0" for each in (start, at, count) if not each.isdigit()]
        tests += [f"{count} > {a}.length - {b}" for a, b in ((source, start), (target, at))]
        yield node, " || ".join(tests).replace(" - 0 ", " ").removesuffix(" - 0"), "Too long"


def _nulls(context: CrashContext, node: Node) -> Iterator[Condition]:
    used = node["array"] or node["object"]
    if node.kind == "enhanced_for_statement" or node.kind == "switch_expression":
        used = node["value"] or node["condition"].last
    is_value = declaration(used) or used.kind in ("method_invocation", "array_access")
    # Since Java 14 the message names what was null.
    told = re.findall(r'because (?:the return value of )?"([^"(]*)', context.crash.text)[:1]
    names = (
        re.findall(r"\w+", told[0].partition("[")[0])[-1:] if told and "<" not in told[0] else []
    )
    if is_value and used.is_pure and all(name in used.text for name in names):
        yield used, f"{used.text} == null", f"Missing {used.name or used.text}"


def _divisions(_: CrashContext, node: Node) -> Iterator[Condition]:
    divisor = node["right"]
    if node.op in ("/", "%", "/=", "%=") and divisor.is_pure and not divisor.text.isdigit():
        yield node, f"{divisor.text} == 0", "Division by zero"


def _casts(_: CrashContext, node: Node) -> Iterator[Condition]:
    type_, value = re.sub(r"<.*>", "", node["type"].text), node["value"]
    if node.kind == "cast_expression" and type_[:1].isupper() and value.is_pure:
        yield node, f"!({value.tight} instanceof {type_})", f"Expected {type_}"


def _sizes(context: CrashContext, node: Node) -> Iterator[Condition]:
    size = node.first if node.kind == "dimensions_expr" else node.argument(0)
    if node.is_call("copyOf"):
        size = node.argument(1)
    elif node.kind != "dimensions_expr" and not (node.is_call(_SIZED) and type_of(size) == "int"):
        return
    if size.is_pure and not size.text.isdigit():
        large = f" || {size.text} > {_LARGEST}" * (context.crash.kind == "out-of-memory")
        yield node, f"{size.text} < 0{large}", "Invalid size"


def _overflows(_: CrashContext, node: Node) -> Iterator[Condition]:
    if _may_wrap(node) and type_of(node["left"]) != "long" != type_of(node["right"]):
        exact = f"(long) {node['left'].tight} {node.op[0]} {node['right'].tight}"
        yield node, f"{exact} > Integer.MAX_VALUE || {exact} < Integer.MIN_VALUE", "Too large"


def _may_wrap(node: Node) -> bool:
    sides = (node["left"], node["right"])
    is_sum = node.op in ("+", "-", "*", "+=", "-=", "*=") and all(sides)
    return is_sum and all(s.is_pure and type_of(s) not in ("String", "double") for s in sides)


nulls, divisions, casts, sizes = map(_guarded, (_nulls, _divisions, _casts, _sizes))


def indices(context: CrashContext) -> Iterator[Fix]:
    yield from _guarded(_indices)(context)
    site = context.stack[0]
    names = {name for node in site.nodes for name in node["index"].paths | node["arguments"].paths}
    for test in site.method.find("binary_expression"):
        flipped = {"<=": "<", ">": ">="}.get(test.op)
        is_bound = re.search(r"(?i)len|size|count|max|limit|end", test["right"].text)
        if flipped and is_bound and test["left"].paths & names and test.line <= site.line:
            why = f"A bound in {test.where} is off by one."
            in_loop = test.statement.kind in LOOPS
            yield fix(swap_operator(test, flipped), why, 1 if in_loop else 0.95)
    for node in site.nodes:
        if node.kind == "array_access" and node.role == "left" and context.way == 0:
            yield from attempt("A buffer is now grown as it fills.", 0.6, _grown, node)


def _grown(store: Node) -> list[Change]:
    from_ = store["array"].text
    if not (index := _before(store["index"])) or not declaration(store["array"]):
        raise Unfit
    grown = f"{from_} = java.util.Arrays.copyOf({from_}, 2 * ({index}) + 1);"
    return ahead(store.statement, conditional(unit_of(store), f"{index} >= {from_}.length", grown))


def numbers(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks(r"parse(Int|Long|Short|Byte|Double|Float)|valueOf|decode|Big\w+"):
        is_plain = all(radix.text.isdigit() for radix in sink.arguments[1:])
        if is_plain and sink["object"].text != "String":
            why = f"{sink.where} parses text that may be no number. It now fails in its own way."
            yield from attempt(why, 0.9, _parsed_first, context, sink)


def _parsed_first(context: CrashContext, sink: Node) -> list[Change]:
    arguments = ", ".join(["text", *(each.text for each in sink.arguments[1:])])
    call = f"{sink.text.replace(sink['arguments'].text, '')}({arguments})"
    name, helper = member(sink, "isNumber", _IS_NUMBER.replace("$CALL", call))
    return [*refuse(context, sink.argument(0), f"!{name}($V)", "Invalid number", "String"), helper]


def overflows(context: CrashContext) -> Iterator[Fix]:
    yield from _guarded(_overflows)(context)
    for node in context.stack[0].nodes:
        if not _may_wrap(node):
            continue
        left, right = node["left"].text, node["right"].text
        cause = f"{node.text} can overflow in {node.where}."
        holder = node.parent
        if node.kind == "binary_expression" and declared_type(holder) == "long":
            widened = around(node["left"], "(long) ", "")
            yield fix(widened, f"{cause} It is now worked out as a long.", 1)
        name = {"+": "add", "-": "subtract", "*": "multiply"}[node.op[0]]
        exact = f"{left} = " * (len(node.op) > 1) + f"Math.{name}Exact({left}, {right})"
        yield fix(swap(node, exact), f"{cause} It now throws instead of wrapping.", 0.6)
