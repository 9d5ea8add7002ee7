"""Checks that refuse a value, in the method's own way."""

from crs.patch.java.failures import Failure, failures
from crs.patch.java.program import is_visible, type_of
from crs.patch.java.scene import Scene
from crs.patch.java.syntax import (
    BLOCKS,
    is_conditional,
    is_pure,
    method_of,
    name_of,
    quoted,
    statement_of,
    tight,
    unit_of,
)
from crs.patch.java.writing import Unfit, ahead, behind, conditional, fresh, swap, through
from crs.patch.mend.fix import Change
from crs.patch.mend.tree import Node

_SHORT = 40


def guard(scene: Scene, node: Node, condition: str, message: str) -> list[Change]:
    """Fail ahead of a node's statement if a condition holds."""
    statement = statement_of(node)
    if not statement or is_conditional(node, statement):
        raise Unfit
    return ahead(statement, check(scene, statement, condition, quoted(message)))


def check(scene: Scene, at: Node, condition: str, message: str) -> str:
    failure = _chosen(scene, failures(scene, at))
    return conditional(unit_of(at), condition, failure.statement.replace("$M", message))


def refuse(scene: Scene, value: Node, condition: str, what: str, type_: str = "", written: str = "") -> list[Change]:
    """Fail if a condition holds of a value, for which `$V` stands in it.

    `what` names the fault. `written` is a new text for a value that has to get a variable.
    """
    type_ = type_ or type_of(value) or "String"
    statement = statement_of(value)

    def test(name: str) -> str:
        shown = quoted(what) if type_.endswith("]") else f"{quoted(f'{what}: ')} + {name}"
        return check(scene, statement, condition.replace("$V", name), shown)

    in_line = statement and statement.kind != "explicit_constructor_invocation"
    if in_line and not is_conditional(value, statement) and is_visible(value, statement):
        holder = value.parent
        is_short = is_pure(value) and len(value.text) < _SHORT
        if value.kind in ("identifier", "field_access") or (is_short and type_ == "String"):
            return ahead(statement, test(tight(value)))
        declares = holder.kind == "variable_declarator" and holder.parent is statement
        if declares and statement.parent.kind in BLOCKS and statement["type"].text != "Object":
            return behind(statement, test(name_of(holder)))
        if not statement.kind.startswith("try") or is_pure(value):
            name = fresh(method_of(value) or statement, _noun(what))
            lines = f"{type_} {name} = {written or value.text};\n{test(name)}"
            return [*ahead(statement, lines), swap(value, name)]
    if written:
        raise Unfit
    return _in_a_helper(scene, value, condition, what, type_)


def _in_a_helper(scene: Scene, value: Node, condition: str, what: str, type_: str) -> list[Change]:
    """Where no statement fits, as in a lambda or the head of a loop."""
    usable = [each for each in failures(scene, value) if each.throws and not each.needs_context]
    failure, name = _chosen(scene, usable), _noun(what)
    throw = failure.statement.replace("$M", f"{quoted(f'{what}: ')} + {name}")
    test = conditional(unit_of(value), condition.replace("$V", name), throw)
    throws = f" throws {failure.throws}" * failure.is_checked
    lines = [*test.split("\n"), f"return {name};"]
    body = "".join(f"    {line}\n" for line in lines)
    helper = f"private static {type_} $N({type_} {name}){throws} {{\n{body}}}"
    return through(value, f"checked{name[0].upper()}{name[1:]}", helper)


def must_match(scene: Scene, value: Node, pattern: str, what: str) -> list[Change]:
    is_text = type_of(value) == "String"
    text = "$V" if is_text else "String.valueOf($V)"
    condition = f"!{text}.matches({quoted(pattern)})"
    return refuse(scene, value, condition, what, type_of(value) or "Object")


def _noun(what: str) -> str:
    first, *rest = what.split()[1:]
    return first.lower() + "".join(word.capitalize() for word in rest)


def _chosen(scene: Scene, options: list[Failure]) -> Failure:
    return options[min(scene.way, len(options) - 1)]
