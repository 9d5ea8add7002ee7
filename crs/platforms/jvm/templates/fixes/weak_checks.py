"""Checks that are there and too weak, or that the class has and this route leaves out."""

import re
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import origins
from crs.platforms.jvm.templates.analysis.symbols import callee, callers, members, type_of
from crs.platforms.jvm.templates.analysis.syntax import CALLS, TYPES, Node, simple
from crs.platforms.jvm.templates.editing.guards import refuse
from crs.platforms.jvm.templates.editing.statements import ahead, around
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt, fix, swap, swap_operator

_CHECKS = r"(check|validate|verify|require|ensure|assert)\w*"
_APPROVES = r"(is)?(?i:allowed|safe|valid|permitted|trusted|inside|within|local)\w*"
_FRAMES = 4
_MOST = 6


def weak_checks(context: CrashContext) -> Iterator[Fix]:
    for method in _methods(context):
        for call in method.find("method_invocation"):
            score = 0.85 if context.is_guilty(call) else 0.45
            for changes, what in _stricter(call):
                why = f"A check in {method.name} lets hostile input through: {what}."
                yield fix(changes, why, score)
        for test in method.find("if_statement"):
            condition = test["condition"].last
            leaves = test["consequence"].find("throw_statement", "return_statement")
            if condition.op == "&&" and leaves and context.is_guilty(condition):
                why = f"A check in {method.name} refuses only what fails both of its tests."
                if "null" not in condition["left"].text:
                    yield fix(swap_operator(condition, "||"), why, 0.4)


def _methods(context: CrashContext) -> list[Node]:
    """Those near the top of the stack, and the checks that they call."""
    own = [site.method for site in context.stack[:_FRAMES] if site.method]
    calls = (c for method in own for c in method.find(*CALLS))
    helpers = (callee(call) for call in calls if call.is_call(f"{_CHECKS}|{_APPROVES}"))
    return list(dict.fromkeys([*own, *filter(None, helpers)]))


def _stricter(call: Node) -> Iterator[tuple[list[Change], str]]:
    receiver = call["object"]
    decides = call.inside("if_statement")["condition"]
    if call not in decides and call.method["type"].text != "boolean":
        return
    against_a_name = type_of(receiver) == "String" and call.argument(0).kind != "string_literal"
    if call.is_call("find|lookingAt") and not call.arguments:
        yield [swap(call["name"], "matches")], "its pattern now has to match all of it"
    elif call.is_call("startsWith") and simple(type_of(receiver)) == "Path":
        if "normalize" not in receiver.text:
            sides = (receiver, call.argument(0))
            paths = [each for each in sides if simple(type_of(each)) == "Path"]
            changes = [
                c for each in paths for c in around(each, "", ".toAbsolutePath().normalize()")
            ]
            yield changes, "the path is now normalised first"
    elif call.is_call("startsWith|endsWith|contains") and against_a_name:
        yield [swap(call["name"], "equals")], "a part of a name no longer passes for all of it"


def missing_checks(context: CrashContext) -> Iterator[Fix]:
    """A check that nothing calls any more, or that only other routes call."""
    for site in context.stack[:2]:
        calls = [node for node in site.nodes if node.kind in CALLS]
        flowing = (each for call in calls[:2] for each in origins(context, call))
        values = [v for v in dict.fromkeys(flowing) if v.kind == "identifier" and v in site.method]
        checks = list(_unused_checks(site.method))
        pairs = [
            (check, value)
            for check in checks
            for value in {each.text: each for each in reversed(values)}.values()
            if type_of(value) == check.parameters[0]["type"].text
        ]
        for check, value in pairs[:_MOST]:
            why = f"{value.where} leaves out {check.name}, which is now applied."
            same = check.parameters[0].name == value.text
            score = (0.6 if callers(check) else 0.9) * (1.15 if same else 1)
            yield from attempt(why, score, _applied, context, check, value)


def _unused_checks(method: Node) -> Iterator[Node]:
    used = {call.name for call in method.find(*CALLS)} | {method.name}
    for each in members(method.inside(*TYPES)):
        returns = each["type"].text
        names = _APPROVES if returns == "boolean" else _CHECKS
        if each.kind == "method_declaration" and re.fullmatch(names, each.name):
            usable = "static" in each.modifiers or "static" not in method.modifiers
            if usable and len(each.parameters) == 1 and each.name not in used:
                yield each


def _applied(context: CrashContext, check: Node, value: Node) -> list[Change]:
    name, statement = check.name, value.statement
    if check["type"].text == "boolean":
        return refuse(context, value, f"!{name}($V)", "Invalid value")
    if check["type"].text == type_of(value):
        return around(value, f"{name}(", ")")
    if value.is_conditional(statement):
        raise Unfit
    return ahead(statement, f"{name}({value.text});")
