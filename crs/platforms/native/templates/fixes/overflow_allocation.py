"""Fixes for the usual mistakes in the size of an allocation."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import (
    Allocation,
    allocation,
    allocations,
    is_realloc,
    regrown,
)
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.constants import folded
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.syntax import (
    LOOPS,
    NONE,
    Node,
    byte_length,
    plus,
    tight,
    without_sizeof,
)
from crs.platforms.native.templates.buffers.memory_access import Access
from crs.platforms.native.templates.buffers.overrun import suspects
from crs.platforms.templating.fix import Change, Fix, fix, swap, weighted


def counted(made: Allocation) -> Node:
    """The part of the size that counts elements, followed to where it is worked out."""
    node = made.size.bare
    for _ in range(3):
        node = without_sizeof(node)
        given = flow.stores_to(made.function, node.text)
        uses = made.function.mentions(node.text)
        # A variable that also serves as the length of the data must keep its value.
        is_size = re.search(r"(?i)size|need|total|cap|bytes|alloc", node.text)
        if is_size and len(given) == 1 and given[0].value and len(uses) <= 3:
            copies = [u for u in uses if u.parent.role == "arguments" and u not in made.call]
            if not copies and not any(u.role == "index" for u in uses):
                node = given[0].value.bare
    return node


def resized(node: Node, text: str) -> Change:
    multiplied = node.parent.op in ("*", "<<") or node.parent.kind == "cast_expression"
    return swap(node, tight(text) if multiplied else text)


def small_allocations(context: CrashContext) -> Iterator[Fix]:
    """The usual mistakes in a size, for when the writes cannot be summed."""
    crash = context.crash
    if crash.kind != "heap-buffer-overflow" or (crash.offset or 0) < 0:
        return
    regrowths = (
        (made, 0.9)
        for site in context.stack[:2]
        for call in site.function.calls
        if is_realloc(call) and (made := allocation(context.program, site.function, call))
    )
    for made, weight in [*allocations(context), *regrowths]:
        # Where the code measures first, the measure is corrected before a worst case is assumed.
        sums = list(_sums(context, made))
        margins = [each.times(0.7 if sums else 1) for each in _margins(context, made)]
        yield from weighted(weight, [*_units(context, made), *_rounding(made), *_regrowth(made)])
        yield from weighted(weight, [*_demand(context, made), *sums, *margins])


def _terms(made: Allocation) -> list[Node]:
    """The values of the variables in a size."""
    names = sorted(made.size.paths)
    return [s.value for name in names for s in flow.definitions(made.function, name, made.call)]


def _units(context: CrashContext, made: Allocation) -> Iterator[Fix]:
    function, target = made.function, made.target
    kind = context.program.type_of(function, target)
    why = f"{function.name}() did not size `{target}` by the size of its elements."
    if not kind.levels or kind.of_bytes:
        return
    sizes = [n for value in [made.call, *_terms(made)] for n in value.find("sizeof_expression")]
    for node in sizes:
        operand = node["value"].bare.text or node["type"].text
        said = context.program.type_of(function, operand)
        said = said if said.base else context.program.named(operand)
        if said != kind.element and node.parent.op != "+":
            yield fix(swap(node, f"sizeof(*{target})"), why, 1.2)
    if not sizes and made.elements(kind) is None:
        yield fix(swap(made.size, f"{tight(made.size.text)} * sizeof(*{target})"), why, 1.2)


def _rounding(made: Allocation) -> Iterator[Fix]:
    """A size that is divided, and so leaves no room for the remainder."""
    function = made.function
    for node in (
        n for value in [made.size, *_terms(made)] for n in value.find("binary_expression")
    ):
        by, whole = linear(node["right"]).number, node["left"].bare
        is_plain = whole.paths and not linear(whole).constant
        if node.op in ("/", ">>") and by and 0 < by < 65 and is_plain:
            rest = by - 1 if node.op == "/" else (1 << by) - 1
            why = f"{function.name}() rounded `{node.text}` down. It now rounds up."
            yield fix(swap(node["left"], f"({plus(whole, rest)})"), why, 1)


def _regrowth(made: Allocation) -> Iterator[Fix]:
    """A buffer that is doubled once, when more than that may be needed."""
    function = made.function
    for branch in (node for node in made.call.upward() if node.kind == "if_statement"):
        test = branch["condition"].bare
        fact = flow.fact_of(test, False)
        if not fact or made.call in test or len(fact.excess.added) < 1:
            continue
        limit = next((name for name, factor in fact.excess.terms if factor < 0), "")
        kept = limit in flow.changed_in(function, branch)
        if kept and not branch["alternative"] and test.op != "==":
            why = f"{function.name}() grew its buffer only once, which may not be enough."
            change = Change(function.source, branch.start, branch.start + 2, "while")
            feeds = {p for s in flow.stores_in(function, branch) for p in s.node.last.paths}
            sized_by_need = set(fact.excess.added) <= feeds | made.size.paths
            loops = sized_by_need or bool(branch.find("while_statement", "do_statement"))
            has_need = len(fact.excess.added) > 1 or "need" in test.text
            yield fix(change, why, 0.3 if loops else 0.95 if has_need else 0.45)


def _demand(context: CrashContext, made: Allocation) -> Iterator[Fix]:
    """A buffer grows when a worked-out need passes its size, and that need is one short."""
    function, test = made.function, made.call.inside("if_statement")["condition"].bare
    fact = flow.fact_of(test, False)
    for name in fact.excess.added if fact and made.call not in test else ():
        for store in flow.definitions(function, name, test)[:1]:
            if name in function.variables and store.value.find("binary_expression"):
                why = f"{function.name}() asked for one less than it goes on to write."
                score = 0.95 if context.is_guilty(store.node) else 0.6
                yield fix(swap(store.value, plus(store.value, 1)), why, score)


def _sums(context: CrashContext, made: Allocation) -> Iterator[Fix]:
    """A size that an earlier pass adds up, with a step that is too small."""
    function = made.function
    names = set(made.size.paths)
    for _ in range(2):
        for store in flow.stores(function):
            if store.target in names and store.node.end <= made.call.start:
                names |= store.value.paths | store.node["right"].paths
    earlier = (store for store in flow.stores(function) if store.node.end <= made.call.start)
    steps = [(function, store) for store in earlier if store.target in names]
    for value in [made.size, *(store.value for _, store in steps)]:
        for call in value.find("call_expression"):
            if callee := context.program.function(call.callee):
                results = {n for r in callee.body.find("return_statement") for n in r.paths}
                steps += [(callee, s) for s in flow.stores(callee) if s.target in results]
    for owner, store in steps:
        if store.step is None or not store.node.inside(*LOOPS) or store.node.role == "update":
            continue
        if context.program.type_of(owner, store.target).levels:
            continue
        why = f"{owner.name}() counted less for `{store.target}` than is then written."
        added = store.node["right"]
        size = folded(context.program, owner, store.step)
        score = (1.05 if context.is_guilty(store.node) else 0.8) * (1 if added else 0.8)
        for more in (1, 2):
            step = plus(added, more) if store.node.op == "+=" else str(store.step + more)
            text = f"{store.target} += {step}"
            if store.node.parent.kind == "expression_statement":
                yield fix(
                    swap(store.node, text), why, score / more**2 * (1 + min(size.constant, 5) / 100)
                )


def _margins(context: CrashContext, made: Allocation) -> Iterator[Fix]:
    function, crash, node = made.function, context.crash, counted(made)
    if not folded(context.program, function, linear(node)).terms or (
        not is_realloc(made.call) and regrown(function, made.target)
    ):
        return
    start = f"{function.name}() allocated too little for `{made.target or 'its result'}`."
    top = context.stack[0] if context.stack else None
    closing = top and re.search(
        r"=\s*('\\0'|0|NULL)\s*;|strc(py|at)|sprintf", top.point.statement.text
    )
    score = 0.85 if closing else 0.5 if crash.access == "write" else 0.25
    if crash.offset != crash.region:
        score *= 0.5
    has_one = linear(node).constant > 0
    why = f"{start} It now has room for one more."
    yield fix(resized(node, plus(node, 1)), why, score * (0.6 if has_one else 1))
    writes = [
        (f, access) for f, access, _ in suspects(context) if access.write and not access.indirect
    ]
    factor = max((_expansion(f, access) for f, access in writes), default=0)
    size = linear(node)
    if crash.access == "write" and factor > max((n for _, n in size.terms), default=1):
        fixed = size.only(
            name for name in size.names if name.startswith("sizeof") or name.isupper()
        )
        varying = (size - fixed).added
        text = str(sum((Sum.term(name) * (factor - size.factor(name)) for name in varying), size))
        why = f"{start} One element of the input can become {factor}, so the size is now `{text}`."
        yield fix(resized(node, text), why, 0.9)


def _expansion(function: Function, access: Access) -> int:
    """The most that a counter moves in one round of the writing loop."""
    point = access.node
    earlier = [loop for loop in function.body.find(*LOOPS) if loop.end <= point.start]
    loop = point.inside(*LOOPS) or (earlier[-1] if earlier else NONE)
    stores = [s for s in flow.stores(function) if s.step is not None and s.node in loop]

    def most(node: Node, target: str) -> int:
        for store in stores:
            if store.node is node and store.target == target and store.step:
                return store.step.number or _printed(node)
        amounts = [most(child, target) for child in node.children]
        if node.kind == "if_statement":
            return amounts[0] + max(amounts[1:], default=0)
        if node.parent.kind == "switch_statement" and node.role == "body":
            return max(amounts, default=0)
        return sum(amounts)

    stride = max([1, *(factor for _, factor in access.offset.terms)])
    return stride * max(most(loop, target) for target in [access.pointer, *access.offset.names])


def _printed(step: Node) -> int:
    """What `n += sprintf(...)` adds, for a format with fixed widths."""
    text = next((node.text[1:-1] for node in step.find("string_literal")), "")
    return byte_length(re.sub(r"%0?(\d+)\w", lambda m: "x" * int(m[1]), text.replace("%%", "x")))
