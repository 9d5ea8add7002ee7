"""Injection into scripts and expression languages: the value is bound, escaped or checked."""

import re
from collections.abc import Callable, Iterator

from crs.platforms.jvm.templates.analysis.built_strings import BuiltString, open_quote, trace_string
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import origins
from crs.platforms.jvm.templates.analysis.symbols import callee, is_visible, type_of
from crs.platforms.jvm.templates.analysis.syntax import Node, simple
from crs.platforms.jvm.templates.editing.escapes import Escape, escaping
from crs.platforms.jvm.templates.editing.guards import must_match
from crs.platforms.jvm.templates.editing.statements import ahead
from crs.platforms.jvm.templates.editing.string_edits import StringEdits
from crs.platforms.jvm.templates.fixes.sql_prepared_statement import joined
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt

_SINKS = (
    r"eval|parseExpression|parseRaw|create(Value|Method)?Expression|createScript|compileExpression"
    r"|buildConstraintViolationWithTemplate|evalToString"
)
_STRING = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_IN_STRING = Escape("escapeScript", {c: f"\\{c}" for c in "\\'\""} | {"\n": "\\n", "\r": "\\r"})
_IN_EL_STRING = Escape("escapeExpression", {c: f"\\{c}" for c in "\\'\""})
_IN_TEMPLATE = Escape("escapeTemplate", {"\\": "\\\\", "${": "\\${", "#{": "\\#{"})
_IN_MESSAGE = Escape("escapeMessage", {c: f"\\{c}" for c in "\\{}$#"})
# Numbers, operators, plain names and the functions of Math: no member, call, string or assignment.
_FORMULA = (
    r"(?:[\s\d+*/%(),<>!&|?:^-]|(?<=\d)\.|\.(?=\d)|[=!<>]=++|Math\.\w++"
    r"|[A-Za-z_]\w*+(?![\s)]*+[.(\[]))*+"
)


def scripts(context: CrashContext) -> Iterator[Fix]:
    for sink in _given_text(context):
        text = sink.argument(sink.is_call("create(Value|Method)Expression"))
        if not text:
            continue
        built = trace_string(context, text, _quote)
        cause = f"{sink.where} evaluates text that holds a value from outside."
        holes, bare = [], []
        for at, value in built.holes():
            escape = _escape(sink, built.text[:at])
            holes += [(escape, value)] if escape else []
            bare += [] if escape else [value]

        def checks(bare: list[Node] = bare) -> list[Change]:
            made = (must_match(context, value, _FORMULA, "Invalid expression") for value in bare)
            return [change for part in made for change in part]

        why = f"{cause} It is now bound as a variable."
        yield from attempt(why, 1, _bound, sink, built, checks)
        how = "escaped" if holes else "limited to arithmetic"
        yield from escaping(holes, checks, f"{cause} It is now {how}.")


def _given_text(context: CrashContext) -> list[Node]:
    """An expression may be parsed in one place, and do its harm where it is evaluated."""
    runs = context.sinks(f"{_SINKS}|getValue|evaluate|execute")
    found = (each for run in runs for each in origins(context, run) if each.is_call(_SINKS))
    return [call for call in dict.fromkeys(found) if not callee(call)][:2]


def _quote(text: str) -> str:
    return open_quote(text, backslashes=True)


def _escape(sink: Node, before: str) -> Escape | None:
    if sink.is_call("buildConstraint.*"):
        return _IN_MESSAGE
    if sink.is_call("create(Value|Method)Expression"):
        if not (code := re.search(r"[$#]\{([^}]*)$", before)):
            return _IN_TEMPLATE
        return _IN_EL_STRING if _quote(code[1]) else None
    if not (quote := _quote(before)):
        return None
    if sink.is_call("parseExpression|parseRaw") and sink["object"].text != "Ognl":
        return Escape("escapeExpression", {quote: quote * 2})
    return _IN_STRING


def _bound(sink: Node, built: BuiltString, others: Callable[[], list[Change]]) -> list[Change]:
    scope, statement = sink.argument(1), sink.statement
    holder = scope if "Bindings" in type_of(scope) else sink["object"]
    if not sink.is_call("eval") or holder.kind not in ("identifier", "field_access"):
        raise Unfit
    setter = "defineBean" if simple(type_of(holder)) == "ELProcessor" else "put"
    edits, lines = StringEdits(), list[str]()
    for found in _STRING.finditer(built.text):
        cells = built.cells[found.start() : found.end()]
        if values := [cell.value for cell in cells if cell.value]:
            fits = all(v.is_pure and is_visible(v, statement) for v in values)
            if not fits or "\\" in found[0] or any(map(_IN_STRING.cleaner, values)):
                raise Unfit
            name = f"argument{len(lines) + 1}"
            edits.put(cells, name)
            lines.append(f'{holder.text}.{setter}("{name}", {joined(cells[1:-1])});')
    if not lines:
        raise Unfit
    return [*ahead(statement, "\n".join(lines)), *edits.changes(), *others()]
