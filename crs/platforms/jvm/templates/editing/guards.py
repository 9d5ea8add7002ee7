"""Checks that refuse a value, in the method's own way."""

import re

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.error_exits import Failure, failures
from crs.platforms.jvm.templates.analysis.symbols import is_visible, type_of, unit_of
from crs.platforms.jvm.templates.analysis.syntax import BLOCKS, Node, quoted
from crs.platforms.jvm.templates.editing.imports_and_names import fresh
from crs.platforms.jvm.templates.editing.statements import (
    ahead,
    around,
    behind,
    conditional,
    member,
)
from crs.platforms.templating.fix import Change, Unfit, swap

_SHORT = 40


def guard(context: CrashContext, node: Node, condition: str, message: str) -> list[Change]:
    """Fail ahead of a node's statement if a condition holds."""
    statement = node.statement
    if not statement or node.is_conditional(statement):
        raise Unfit
    return ahead(statement, check(context, statement, condition, quoted(message)))


def check(context: CrashContext, at: Node, condition: str, message: str) -> str:
    failure = _chosen(context, failures(context, at))
    return conditional(unit_of(at), condition, failure.statement.replace("$M", message))


def refuse(
    context: CrashContext,
    value: Node,
    condition: str,
    what: str,
    type_: str = "",
    *,
    base: tuple[str, str] | None = None,
    written: str = "",
) -> list[Change]:
    """Fail if a condition holds of a value, for which `$V` stands in it. `what` names the fault.

    `base` is the type and text of what `$B` stands for. `written` is a new text for a value that
    has to get a variable.
    """
    type_ = type_ or type_of(value) or "String"
    statement, holder = value.statement, value.parent

    def test(name: str) -> str:
        whole = condition.replace("$V", name).replace("$B", base[1] if base else "")
        return check(context, statement, whole, _message(what, type_, name))

    in_line = statement and statement.kind != "explicit_constructor_invocation"
    if in_line and not value.is_conditional(statement) and is_visible(value, statement):
        is_short = value.is_pure and len(value.text) < _SHORT and value.tight == value.text
        if value.kind in ("identifier", "field_access") or (is_short and type_ == "String"):
            return ahead(statement, test(value.text))
        declares = holder.kind == "variable_declarator" and holder.parent is statement
        if declares and statement.parent.kind in BLOCKS and statement["type"].text != "Object":
            return behind(statement, test(holder.name))
        if not statement.kind.startswith("try") or value.is_pure:
            name = fresh(value.method or statement, _noun(what), value.start)
            lines = f"{type_} {name} = {written or value.text};\n{test(name)}"
            return [*ahead(statement, lines), swap(value, name)]
    if written:
        raise Unfit
    return _in_a_helper(context, value, condition, what, type_, base)


def _in_a_helper(
    context: CrashContext,
    value: Node,
    condition: str,
    what: str,
    type_: str,
    base: tuple[str, str] | None,
) -> list[Change]:
    """Where no statement fits, as in a lambda or the head of a loop."""
    usable = [each for each in failures(context, value) if each.throws and not each.needs_context]
    failure, name = _chosen(context, usable), _noun(what)
    throw = failure.statement.replace("$M", _message(what, type_, name))
    test = conditional(unit_of(value), condition.replace("$V", name).replace("$B", "base"), throw)
    body = "".join(f"    {line}\n" for line in [*test.split("\n"), f"return {name};"])
    takes = f"{base[0]} base, " if base else ""
    throws = f" throws {failure.throws}" * failure.is_checked
    template = f"private static {type_} $N({takes}{type_} {name}){throws} {{\n{body}}}"
    called, helper = member(value, f"checked{_capital(name)}", template)
    return [*around(value, f"{called}({f'{base[1]}, ' if base else ''}", ")"), helper]


def must_match(context: CrashContext, value: Node, pattern: str, what: str) -> list[Change]:
    type_ = type_of(value) or "Object"
    if len(pattern) < _SHORT and type_ == "String":
        return refuse(context, value, f"!$V.matches({quoted(pattern)})", what)
    name, helper = member(
        value,
        f"isValid{_capital(_noun(what))}",
        "private static boolean $N(Object value) {\n"
        f"    return String.valueOf(value).matches({wrapped(pattern)});\n}}",
    )
    return [*refuse(context, value, f"!{name}($V)", what, type_), helper]


def wrapped(pattern: str) -> str:
    """A long pattern as a sum of literals, one a line, for the body of a helper."""
    rows = re.findall(r".{1,64}$|.{1,63}[|)](?![?*+{])|.+", pattern)
    return "\n            " * (len(rows) > 1) + "\n            + ".join(map(quoted, rows))


def _message(what: str, type_: str, name: str) -> str:
    return quoted(what) if type_.endswith("]") else f"{quoted(f'{what}: ')} + {name}"


def _capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _noun(what: str) -> str:
    first, *rest = what.split()[1:]
    return first.lower() + "".join(word.capitalize() for word in rest)


def _chosen(context: CrashContext, options: list[Failure]) -> Failure:
    return options[min(context.way, len(options) - 1)]
