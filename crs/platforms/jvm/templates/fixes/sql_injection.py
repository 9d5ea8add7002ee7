"""SQL injection: bind or escape what stands in quotes, and check what cannot be bound."""

import re
from collections.abc import Iterator
from functools import partial

from crs.platforms.jvm.templates.analysis.allowlists import columns, tables
from crs.platforms.jvm.templates.analysis.built_strings import (
    HOLE,
    BuiltString,
    open_quote,
    trace_string,
)
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import origins
from crs.platforms.jvm.templates.analysis.symbols import type_of
from crs.platforms.jvm.templates.analysis.syntax import Node
from crs.platforms.jvm.templates.editing.escapes import Escape, escaping
from crs.platforms.jvm.templates.editing.guards import must_match, refuse, wrapped
from crs.platforms.jvm.templates.editing.statements import member
from crs.platforms.jvm.templates.fixes.sql_prepared_statement import prepared
from crs.platforms.templating.fix import Change, Fix, attempt, weighted

_RUNS = r"execute(Large)?(Query|Update|Batch)?|create(Native|SQL)?Query|query\w*|update"
_TAKES = r"prepareStatement|prepareCall|addBatch"
_ESCAPES = {"'": Escape("escapeSql", {"'": "''"}), '"': Escape("escapeName", {'"': '""'})}

_VALUE = r"\s*(?:[-+]?\d++(?:\.\d++)?|'(?:[^']|'')*+'|(?i:true|false|null))\s*"
_NAME = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)?"
_DIRECTION = r"(?:\s+(?:asc|desc))?"
_OPERATOR = rf"\s*(?:[=<>!]|(?:not|like|in|is|between)\b|{HOLE}\s*['?{HOLE}])"
_CLAUSE = re.compile(
    r"(?i)\b(select|from|where|set|values|(?:order|group)\s+by|having|limit|offset"
    r"|into|update|join|table|on)\b"
)
_RESERVED = (
    "ALL AND ANY ARRAY AS ASC BETWEEN BOTH BY CASE CAST CHECK CONNECT CONSTRAINT CREATE CROSS "
    "CURRENT DEFAULT DELETE DESC DISTINCT DROP ELSE END EXCEPT EXISTS FETCH FOR FORCE FOREIGN FROM "
    "FULL GROUP HAVING IF ILIKE IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE "
    "LIMIT MINUS NATURAL NOT NULL OFFSET ON ONLY OR ORDER OUTER PRIMARY RIGHT SELECT SET SOME SQL "
    "START TABLE THEN TO TOP UNION UNIQUE UPDATE USE USING VALUES WHEN WHERE WINDOW WITH XOR"
)


def sql(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks(f"{_RUNS}|{_TAKES}"):
        for call in _given_text(context, sink):
            built = trace_string(context, call.argument(0), open_quote)
            quotes = [(open_quote(built.text[:at]), value) for at, value in built.holes()]
            cause = f"{call.where} builds SQL from a value that can change the statement."
            for known in (True, False):
                checks = partial(_checks, context, built, known)
                raw = [v for quote, v in quotes if quote == "'" and not _ESCAPES["'"].cleaner(v)]
                why = f"{cause} It is now bound to a prepared statement."
                found = [*attempt(why, 1, prepared, call, built, raw, checks)]
                how = "escaped" if any(quote for quote, _ in quotes) else "checked"
                holes = [(_ESCAPES[quote], value) for quote, value in quotes if quote]
                found += escaping(holes, checks, f"{cause} It is now {how}.")
                yield from weighted(1 if known else 0.8, found)


def _given_text(context: CrashContext, sink: Node) -> list[Node]:
    """The calls that are handed the text of the statement that a sink runs."""
    if sink.arguments:
        return [sink]
    made = [each for each in origins(context, sink["object"]) if each.is_call(_TAKES)]
    method = sink.inside("method_declaration")
    return made[:1] or [each for each in method.find("method_invocation") if each.is_call(_TAKES)]


def _checks(context: CrashContext, built: BuiltString, known: bool) -> list[Change]:
    """With `known`, a name must be in the schema, where the project has one for this statement."""
    changes = []
    text = built.text
    for at, value in built.holes():
        before, after = text[:at], text[at + 1 :]
        if open_quote(before):
            continue
        clause = "".join(_CLAUSE.findall(before)[-1:]).lower()
        if re.search(r"(?i)(\bin|\bvalues)\s*\([^()]*$", before):
            changes += must_match(context, value, f"{_VALUE}(?:,{_VALUE})*+", "Invalid values")
        elif clause in ("limit", "offset"):
            changes += must_match(context, value, r"\s*\d+\s*", "Invalid count")
        elif re.search(r"(?i)([=<>+/-]|\b(like|between))\s*$", before):
            changes += must_match(context, value, _VALUE, "Invalid value")
        elif clause.endswith("by") and re.search(rf"(?i)(?<!\bb)[\w{HOLE}\"]\s+$", before):
            changes += must_match(context, value, r"(?i)\s*(?:asc|desc)?\s*", "Invalid direction")
        elif clause in ("where", "having", "on") and not re.match(_OPERATOR, after, re.I):
            changes += _in_a_condition(context, value, before, after)
        elif clause:
            in_brackets = clause in ("into", "table") and re.search(
                r"(?i)(into|table)\b.*\(", before
            )
            clause = "columns" if in_brackets else clause
            changes += _names(context, value, clause, text if known else "")
    return changes


def _in_a_condition(context: CrashContext, value: Node, before: str, after: str) -> list[Change]:
    if re.search(rf"(?i)(?<!\bwhere)(?<!\band)(?<!\bor)(?<=[\w{HOLE}])\s+$", before):
        if re.match(rf"\s*['?{HOLE}]", after):
            pattern = r"(?i)\s*(?:[<>!]?=|<>?|>|(?:not\s+)?like)\s*"
            return must_match(context, value, pattern, "Invalid operator")
        return must_match(context, value, _VALUE, "Invalid value")
    # A whole condition: comparisons of a name with a value.
    test = rf"\s*{_NAME}\s*(?:[<>!]?=|<>?|>|\slike\s){_VALUE}"
    return must_match(context, value, rf"(?i){test}(?:\b(?:and|or)\b{test})*+", "Invalid condition")


def _names(context: CrashContext, value: Node, clause: str, text: str) -> list[Change]:
    is_table = clause in ("from", "into", "update", "join", "table")
    names = (tables(context) if is_table else columns(context, text)) if text else []
    one = rf"(?:\w+\.)?(?:{'|'.join(names)})" if names else _NAME
    if clause.startswith("order"):
        one = rf"(?:{one}|\d+){_DIRECTION}"
    elif clause == "select":
        one = rf"(?:{one}|\*)"
    is_list = clause in ("select", "columns") or clause.endswith("by")
    pattern = rf"(?i)\s*{one}\s*" + rf"(?:,\s*{one}\s*)*+" * is_list
    what = "Invalid table" if is_table else "Invalid column"
    if names:
        return must_match(context, value, pattern, what)
    reserved = rf"(?is)(?:.*[,.])?\s*(?:{'|'.join(_RESERVED.split())})\b.*"
    name, helper = member(
        value,
        f"is{what.split()[1].capitalize()}{'List' * is_list}",
        "private static boolean $N(Object value) {\n"
        "    String text = String.valueOf(value);\n"
        f"    boolean hasKeyword = text.matches({wrapped(reserved)});\n"
        f"    return !hasKeyword && text.matches({wrapped(pattern)});\n}}",
    )
    return [*refuse(context, value, f"!{name}($V)", what, type_of(value) or "Object"), helper]
