"""Injection into LDAP filters and names, and into XPath."""

import re
from collections.abc import Iterator
from functools import partial

from crs.platforms.jvm.templates.attempts import attempts, where
from crs.platforms.jvm.templates.crash_context import CrashContext
from crs.platforms.jvm.templates.escapes import Escape, escaping, unescaped
from crs.platforms.jvm.templates.flow import only_value
from crs.platforms.jvm.templates.guards import must_match
from crs.platforms.jvm.templates.named import prose
from crs.platforms.jvm.templates.program import type_of
from crs.platforms.jvm.templates.rewording import Rewording
from crs.platforms.jvm.templates.spelling import HOLE, Spelling, open_quote, spell
from crs.platforms.jvm.templates.syntax import argument, called
from crs.platforms.jvm.templates.writing import around, swap, through
from crs.platforms.templating.fix import Change, Fix
from crs.platforms.templating.tree import Node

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
        name = spell(context, argument(sink, 0), _NAME_VALUE)
        query = spell(context, argument(sink, 1), _FILTER_VALUE)
        values = [value for at, value in query.holes() if _FILTER_VALUE(query.text[:at])]

        def others(name: Spelling = name, query: Spelling = query) -> list[Change]:
            changes = []
            for at, value in name.holes():
                if _NAME_VALUE(name.text[:at]) and "escapeValue" not in only_value(value).text:
                    opening = "" if type_of(value) == "String" else "String.valueOf("
                    closing = ")" * (1 + bool(opening))
                    changes += around(
                        value, f"javax.naming.ldap.Rdn.escapeValue({opening}", closing
                    )
            for spelling in (name, query):
                for at, value in spelling.holes():
                    if re.match(r"[<>~]?=", spelling.text[at + 1 :]):
                        changes += must_match(
                            context, value, r"[A-Za-z][\w-]*", "Invalid attribute"
                        )
            return changes

        why = f"{where(sink)} puts a value into an LDAP search as it is. It is now escaped."
        meant = bool(re.search(r"(?i)(?<!not )(?<!no )\bwild ?card", prose(context)))
        for escape, weight in ((_FILTER, 1), (_WILDCARDS, 1.1 if meant else 0.5)):
            found = escaping([(escape, value) for value in values], others, why)
            yield from (each.times(weight) for each in found)


def xpath(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks(r"compile|evaluate\w*|select\w*Nodes?"):
        spelling = spell(context, argument(sink, 0), open_quote)
        why = (
            f"{where(sink)} puts a value into an XPath expression as it is. A string is now "
            "written as a literal, whatever quotes it holds, and anything else is checked."
        )
        yield from attempts((partial(_quoting, context, spelling), why, 1))


def _quoting(context: CrashContext, spelling: Spelling) -> list[Change]:
    rewording, changes = Rewording(), []
    values = dict(spelling.holes())
    for found in re.finditer(r"'[^']*'|\"[^\"]*\"", spelling.text):
        start, last, quote = found.start(), found.end() - 1, found[0][0]
        inside = [values.pop(at) for at in range(start, last) if at in values]
        if not inside:
            continue
        alone = found[0][1:-1] == HOLE
        rewording.put(spelling.cells[start : start + 1], "" if alone else f"concat({quote}")
        rewording.put(spelling.cells[last : last + 1], "" if alone else f"{quote})")
        for value in inside:
            edge = "\\" * (quote == '"') + quote
            call = [*through(value, "xpathLiteral", _LITERAL), *_raw(value)]
            sides = [] if alone else around(value, f'"{edge}, " + ', f' + ", {edge}"')
            changes += [*sides[:1], *call, *sides[1:]]
    for at, value in values.items():
        before = spelling.text[:at]
        if re.search(r"[=<>\[]\s*$", before) and not re.match(
            r"\s*[=!<>]", spelling.text[at + 1 :]
        ):
            changes += must_match(context, value, r"\s*-?\d+(?:\.\d+)?\s*", "Invalid number")
        elif before.endswith("@"):
            changes += must_match(context, value, _XML_NAME, "Invalid name")
        elif before:
            step = rf"(?:@?{_XML_NAME}|\*)(?:\[\d+\])?"
            changes += must_match(context, value, rf"{step}(?:/{step}){{0,20}}", "Invalid name")
    return [*changes, *rewording.changes()]


def _raw(value: Node) -> list[Change]:
    """XPath has no escapes, so an attempt at one only spoils the value."""
    whole = _QUOTES.cleaner(value)
    if not whole or called(value, "join"):
        return []
    return [swap(whole, unescaped(whole).text)]
