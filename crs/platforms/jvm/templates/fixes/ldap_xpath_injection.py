"""Injection into LDAP filters and names, and into XPath."""

import re
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.allowlists import prose
from crs.platforms.jvm.templates.analysis.built_strings import (
    HOLE,
    BuiltString,
    open_quote,
    trace_string,
)
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import only_value
from crs.platforms.jvm.templates.analysis.symbols import type_of
from crs.platforms.jvm.templates.analysis.syntax import Node
from crs.platforms.jvm.templates.editing.escapes import Escape, escaping, unescaped
from crs.platforms.jvm.templates.editing.guards import must_match
from crs.platforms.jvm.templates.editing.statements import around, through
from crs.platforms.jvm.templates.editing.string_edits import StringEdits
from crs.platforms.templating.fix import Change, Fix, attempt, swap, weighted

_IN_FILTER = {"\\": "\\5c", "*": "\\2a", "(": "\\28", ")": "\\29", "\0": "\\00"}
_FILTER = Escape("escapeFilter", _IN_FILTER)
_WILDCARDS = Escape("escapeFilter", {c: text for c, text in _IN_FILTER.items() if c != "*"})
_FILTER_VALUE = re.compile(r"=[^()]*$").search
_NAME_VALUE = re.compile(r"=[^,]*$").search
_QUOTES = Escape("", {"'": "", '"': ""})
_LITERAL = """
    private static String $N(Object value) {
        String text = String.valueOf(value);
        if (!text.contains("'")) {
            return "'" + text + "'";
        }
        return "concat('" + text.replace("'", "', \\"'\\", '") + "')";
    }"""
_XML_NAME = r"[A-Za-z_][\w.-]*+"


def ldap(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("search"):
        name = trace_string(context, sink.argument(0), _NAME_VALUE)
        query = trace_string(context, sink.argument(1), _FILTER_VALUE)
        values = [value for at, value in query.holes() if _FILTER_VALUE(query.text[:at])]

        def others(name: BuiltString = name, query: BuiltString = query) -> list[Change]:
            changes = []
            for at, value in name.holes():
                if _NAME_VALUE(name.text[:at]) and "escapeValue" not in only_value(value).text:
                    opening = "" if type_of(value) == "String" else "String.valueOf("
                    closing = ")" * (1 + bool(opening))
                    changes += around(
                        value, f"javax.naming.ldap.Rdn.escapeValue({opening}", closing
                    )
            for built in (name, query):
                for at, value in built.holes():
                    if re.match(r"[<>~]?=", built.text[at + 1 :]):
                        changes += must_match(
                            context, value, r"[A-Za-z][\w-]*", "Invalid attribute"
                        )
            return changes

        why = f"{sink.where} puts a value into an LDAP search as it is. It is now escaped."
        meant = bool(re.search(r"(?i)(?<!not )(?<!no )\bwild ?card", prose(context)))
        for escape, weight in ((_FILTER, 1), (_WILDCARDS, 1.1 if meant else 0.5)):
            found = escaping([(escape, value) for value in values], others, why)
            yield from weighted(weight, found)


def xpath(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks(r"compile|evaluate\w*|select\w*Nodes?"):
        built = trace_string(context, sink.argument(0), open_quote)
        why = (
            f"{sink.where} puts a value into an XPath expression as it is. A string is now "
            "written as a literal, whatever quotes it holds, and anything else is checked."
        )
        yield from attempt(why, 1, _quoting, context, built)


def _quoting(context: CrashContext, built: BuiltString) -> list[Change]:
    edits, changes = StringEdits(), []
    values = dict(built.holes())
    for found in re.finditer(r"'[^']*'|\"[^\"]*\"", built.text):
        start, last, quote = found.start(), found.end() - 1, found[0][0]
        inside = [values.pop(at) for at in range(start, last) if at in values]
        if not inside:
            continue
        alone = found[0][1:-1] == HOLE
        edits.put(built.cells[start : start + 1], "" if alone else f"concat({quote}")
        edits.put(built.cells[last : last + 1], "" if alone else f"{quote})")
        for value in inside:
            edge = "\\" * (quote == '"') + quote
            call = [*through(value, "xpathLiteral", _LITERAL), *_raw(value)]
            sides = [] if alone else around(value, f'"{edge}, " + ', f' + ", {edge}"')
            changes += [*sides[:1], *call, *sides[1:]]
    for at, value in values.items():
        before = built.text[:at]
        if re.search(r"[=<>\[]\s*$", before) and not re.match(r"\s*[=!<>]", built.text[at + 1 :]):
            changes += must_match(context, value, r"\s*-?\d+(?:\.\d+)?\s*", "Invalid number")
        elif before.endswith("@"):
            changes += must_match(context, value, _XML_NAME, "Invalid name")
        elif before:
            step = rf"(?:@?{_XML_NAME}|\*)(?:\[\d+\])?"
            changes += must_match(context, value, rf"{step}(?:/{step}){{0,20}}", "Invalid name")
    return [*changes, *edits.changes()]


def _raw(value: Node) -> list[Change]:
    """XPath has no escapes, so an attempt at one only corrupts the value."""
    whole = _QUOTES.cleaner(value)
    if not whole or value.is_call("join"):
        return []
    return [swap(whole, unescaped(whole).text)]
