"""Where a value comes from: through locals, fields, helpers and the calls up the stack."""

from collections import deque
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.symbols import (
    callee,
    callers,
    declaration,
    is_field,
    uses,
)
from crs.platforms.jvm.templates.analysis.syntax import CALLS, LITERALS, LOOPS, METHODS, NONE, Node

ADDS = "append|add|addAll|insert|push|put|command"
_MOST = 400


def writes(use: Node) -> list[Node]:
    """What is assigned or added to a variable before a use can run, in the text's order."""
    if not (declared := declaration(use)):
        return []
    found = [declared["value"]] if declared["value"] else []
    for mention in uses(declared):
        around = mention.parent
        in_a_loop = any(use in each for each in mention.upward() if each.kind in LOOPS)
        if mention.start >= use.start and not (is_field(declared) or in_a_loop):
            continue
        if around.kind == "assignment_expression" and mention.role == "left":
            found += [around["right"]] * (use not in around or in_a_loop)
        while mention.role == "object" and mention.parent.is_call(ADDS):
            mention = mention.parent
            found += mention.arguments[-1:] if mention.is_call("insert") else mention.arguments
    return found


def only_value(use: Node) -> Node:
    """An expression, or the one that its variable is given once and for all."""
    for _ in range(10):
        use = use.bare
        declared = declaration(use)
        values = writes(use) if declared.kind in ("variable_declarator", "resource") else []
        if len(values) != 1:
            break
        use = values[0]
    return use


def constant(node: Node) -> str | None:
    value = only_value(node)
    return value.literal_value if value.kind in LITERALS else None


def is_constant(declared: Node) -> bool:
    final = "final" in declared.parent.modifiers or declared.parent.kind == "constant_declaration"
    return is_field(declared) and final and bool(declared["value"])


def position(use: Node) -> tuple[Node, int]:
    """The method whose parameter this is, and which one."""
    declared = declaration(use)
    if declared.parent.kind == "spread_parameter":
        declared = declared.parent
    method = declared.parent.parent
    if method.kind not in METHODS or declared not in method.parameters:
        return NONE, 0
    return method, method.parameters.index(declared)


def given(call: Node, method: Node, number: int) -> list[Node]:
    spread = method.parameters[number].kind == "spread_parameter"
    return call.arguments[number : None if spread else number + 1]


def results(method: Node) -> list[Node]:
    returns = method["body"].find("return_statement")
    own = (each for each in returns if each.inside(*METHODS, "lambda_expression") is method)
    return [each.first for each in own if each.first]


def origins(context: CrashContext, value: Node, *, every_caller: bool = False) -> Iterator[Node]:
    """The expressions that a value is made from, nearest first, itself among them."""
    waiting, seen = deque([value]), {value}
    entered: dict[Node, Node] = {}
    while waiting and len(seen) < _MOST:
        yield (node := waiting.popleft())
        sources = [
            child
            for child in (*node.children, *node.arguments)
            if child.role not in ("name", "field", "type", "arguments", "condition")
        ]
        if node.kind in ("identifier", "field_access"):
            sources += writes(node)
            method, number = position(node)
            if method:
                known = entered.get(method) or context.call_of(method)
                calls = [known] if known and not every_caller else callers(method)
                sources += [each for call in calls for each in given(call, method, number)]
        elif node.kind in CALLS and (method := callee(node)):
            entered.setdefault(method, node)
            sources = [*results(method), *sources]
        fresh = [each for each in sources if each and each not in seen]
        seen.update(fresh)
        waiting += fresh
