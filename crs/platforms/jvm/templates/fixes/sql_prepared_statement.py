"""Turning a statement that is run from its text into a prepared one."""

import re
from collections.abc import Callable, Iterator, Sequence

from crs.platforms.jvm.templates.analysis.built_strings import BuiltString, Cell, text_of
from crs.platforms.jvm.templates.analysis.flow import only_value
from crs.platforms.jvm.templates.analysis.symbols import declaration, is_visible, type_of, uses
from crs.platforms.jvm.templates.analysis.syntax import BLOCKS, Node, quoted, simple
from crs.platforms.jvm.templates.editing.imports_and_names import fresh
from crs.platforms.jvm.templates.editing.statements import ahead, member
from crs.platforms.jvm.templates.editing.string_edits import StringEdits
from crs.platforms.templating.fix import Change, Unfit, spliced, swap

_STRING = re.compile(r"'(?:[^']|'')*'")
_NO_PARAMETER = r"(?i)\b(date|time|timestamp|interval|escape|[xne])\s*$|^\s*(create|alter|drop)\b"
_PREPARE = """
    private static java.sql.PreparedStatement $N(java.sql.Connection connection, String sql,
            Object... values) throws java.sql.SQLException {
        java.sql.PreparedStatement statement = connection.prepareStatement(sql);
        try {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return statement;
        } catch (java.sql.SQLException e) {
            statement.close();
            throw e;
        }
    }"""


def prepared(
    run: Node, built: BuiltString, values: Sequence[Node], others: Callable[[], list[Change]]
) -> list[Change]:
    """Each string that holds one of the values becomes a parameter. `others` checks the rest."""
    made = only_value(run["object"])
    method = run.method
    if not made.is_call("createStatement") or made.arguments or len(run.arguments) != 1:
        raise Unfit
    if not values or "?" in _STRING.sub("", built.text) or made not in method:
        raise Unfit
    edits, bound = StringEdits(), []
    for cells in strings(built, values):
        holes = [cell.value for cell in cells if cell.value]
        if not all(hole.method is method and hole.is_pure for hole in holes):
            raise Unfit
        if re.search(_NO_PARAMETER, text_of(built.cells[: built.cells.index(cells[0])])):
            raise Unfit
        edits.put(cells, "?")
        bound.append((cells[0].literal, holes, joined(cells[1:-1], "''")))
    changes, arguments = _arguments(run, made, bound)
    changes += _moved(run, made, edits.changes(), arguments)
    return [*changes, *_retyped(run, made), *others()]


def strings(built: BuiltString, values: Sequence[Node]) -> Iterator[tuple[Cell, ...]]:
    for found in _STRING.finditer(built.text):
        cells = built.cells[found.start() : found.end()]
        if any(cell.value in values for cell in cells):
            yield cells


def joined(cells: Sequence[Cell], doubled: str = "") -> str:
    """An expression for what stands between two quotes."""
    terms, text = [], ""
    for cell in cells:
        if not cell.value:
            text += cell.char
            continue
        if any("'" in each.text for each in only_value(cell.value).find("string_literal")):
            raise Unfit  # It writes quotes itself, as a joined list does.
        terms += [quoted(text.replace(doubled, doubled[:1]))] * bool(text) + [cell.value.tight]
        text = ""
    terms += [quoted(text.replace(doubled, doubled[:1]))] * bool(text)
    if cells[0].value and type_of(cells[0].value) != "String":
        terms[0] = f"String.valueOf({terms[0]})"
    return " + ".join(terms)


def _arguments(
    run: Node, made: Node, bound: list[tuple[Node, list[Node], str]]
) -> tuple[list[Change], str]:
    """The values themselves, or a list that grows along with a statement built in steps."""
    method, holes = run.method, [hole for _, own, _ in bound for hole in own]
    steady = all(
        is_visible(hole, made) and not hole.is_conditional(_common(hole, run)) for hole in holes
    )
    assigned = {each["left"].text for each in method.find("assignment_expression")}
    if steady and not any(hole.paths & assigned for hole in holes):
        return [], ", ".join(text for _, _, text in bound)
    # Each value is added to the list where its opening quote was added to the text.
    statements = [(quote if quote in method else own[0]).statement for quote, own, _ in bound]
    pairs = list(zip(statements, bound, strict=True))
    if not all(is_visible(hole, statement) for statement, (_, own, _) in pairs for hole in own):
        raise Unfit
    if any(hole.is_conditional(hole.statement) or hole.start > made.start for hole in holes):
        raise Unfit
    top = next(s for s in statements[0].upward() if s.parent.kind in BLOCKS and run in s.parent)
    name = fresh(method, "parameters", run.start)
    changes = ahead(top, f"java.util.List<Object> {name} = new java.util.ArrayList<>();")
    for statement in dict.fromkeys(statements):
        texts = (text for each, (_, _, text) in pairs if each is statement)
        changes += ahead(statement, "\n".join(f"{name}.add({text});" for text in texts))
    return changes, f"{name}.toArray()"


def _common(one: Node, other: Node) -> Node:
    return next(each for each in one.upward() if other in each)


def _moved(run: Node, made: Node, edits: list[Change], arguments: str) -> list[Change]:
    """The text goes from the call that runs the statement to the one that makes it."""
    text, unit = run.argument(0), run.source
    written = (mention for each in text.find("identifier") for mention in _mentions(each))
    if not is_visible(text, made) or any(made.end < each.start < run.start for each in written):
        raise Unfit
    inside = [edit for edit in edits if text.start <= edit.start <= edit.end <= text.end]
    inside = [edit for edit in inside if edit.source is unit]
    source = spliced(unit.text[text.start : text.end], inside, text.start).replace("\r", "")
    name, helper = member(run, "prepare", _PREPARE)
    call = f"{name}({made['object'].text}, {source}, {arguments})"
    rest = [edit for edit in edits if edit not in inside]
    return [*rest, swap(made, call), swap(run["arguments"], "()"), helper]


def _mentions(use: Node) -> list[Node]:
    return uses(declared) if (declared := declaration(use)) else []


def _retyped(run: Node, made: Node) -> list[Change]:
    if not (declared := declaration(run["object"])):
        return []
    calls = [each.parent for each in uses(declared) if each.parent is not run]
    if not all(each.is_call(r"close|set\w+|get\w+") for each in calls):
        raise Unfit
    type_ = declared["type"] or declared.parent["type"]
    if made is not declared["value"] or declared.name != run["object"].text:
        raise Unfit
    if simple(type_.text) != "Statement":
        return []
    unit = run.source
    changes = [swap(type_, "java.sql.PreparedStatement")]
    imported = re.search(r"(?m)^import java\.sql\.Statement;.*\n", unit.text)
    if imported and len(re.findall(r"\bStatement\b", unit.code)) == 2:
        changes.append(Change(unit, *imported.span(), ""))
    return changes
