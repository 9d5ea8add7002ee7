"""Escaping a value: with the project's own method, by completing that, or with a new one."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from crs.platforms.jvm.templates.analysis.flow import constant, only_value, results
from crs.platforms.jvm.templates.analysis.symbols import callee, members, type_of
from crs.platforms.jvm.templates.analysis.syntax import LITERALS, NONE, TYPES, Node, quoted
from crs.platforms.jvm.templates.editing.statements import ahead, around, member, through
from crs.platforms.templating.fix import Change, Fix, attempt, swap

REPLACES = "replace|replaceAll|replaceFirst"
_CLEANS = r"(?i)\w*(escape|quote|saniti[sz]e|clean|encode|literal|safe|strip)\w*"


@dataclass(frozen=True)
class Escape:
    """An escaping, with a `name` for its helper. `table` applies in order: backslash first."""

    name: str
    table: Mapping[str, str]

    def anew(self, value: Node) -> list[Change]:
        """What the project did about these characters is left out, or it would be done twice."""
        whole = only_value(value)
        if self.cleaner(value):
            raw = unescaped(whole)
            name, helper = member(whole, self.name, self._helper)
            kept = [s for s in steps(whole) if not set(key_of(s)) & set(self.table)]
            rest = "".join(s.code[s["object"].end : s.end] for s in kept)
            return [swap(whole, f"{name}({raw.text}{rest})"), helper]
        if whole.is_call("join") and whole["object"].text == "String" and _parts_quotes(whole):
            name, helper = member(whole, self.name, self._helper)
            return [helper, *each_through(whole.argument(1), f"{self.name}Each", name, "Object")]
        if splitter := next((s for s in steps(whole) if _parts_quotes(s, 1)), NONE):
            return self.anew(splitter["object"])
        return through(value, self.name, self._helper)

    @property
    def _helper(self) -> str:
        gap = "\n            " * (len(self.table) > 1)
        chain = "".join(gap + _replacing(*pair) for pair in self.table.items())
        return (
            f"private static String $N(Object value) {{\n"
            f"    return String.valueOf(value){chain};\n}}"
        )

    def cleaner(self, value: Node) -> Node:
        """The call by which the project means to escape a value, if it has to do with the table."""
        whole = only_value(value)
        method = callee(whole) if whole.is_call(_CLEANS) and len(whole.arguments) == 1 else NONE
        keys = _keys(method) if method else "".join(map(key_of, steps(whole)))
        return whole if set(keys) & set(self.table) else NONE

    def completed(self, value: Node) -> list[Change]:
        """Complete the project's own escaping, where all of its users gain by it."""
        whole = self.cleaner(value)
        method = callee(whole)
        chain = method["body"].find("method_invocation") if method else steps(whole)
        changes = [
            swap(call["name"], "replaceAll") for call in chain if call.is_call("replaceFirst")
        ]
        for call in chain:
            # In SQL a backslash is no escape, and in a filter it needs the character's number.
            key, now = key_of(call), constant(call.argument(1))
            if call.is_call("replace") and key in self.table and now == f"\\{key}":
                changes += [swap(call.argument(1), quoted(self.table[key]))] * (
                    now != self.table[key]
                )
        known = _keys(method) if method else "".join(map(key_of, chain))
        missing = {char: text for char, text in self.table.items() if char not in known}
        last = {c: text for c, text in missing.items() if "\\" in text and c != "\\"}
        first = "".join(_replacing(c, text) for c, text in missing.items() if c not in last)
        after = "".join(_replacing(*pair) for pair in last.items())
        if not method:
            return [*changes, *around(chain[0]["object"], "", first), *around(whole, "", after)]
        for result in results(method):
            changes += around(result, "", after) if result.kind == "method_invocation" else []
        if first:
            name = method.parameters[0].name
            rest = (s for s in method["body"].children if "null" not in s["condition"].text)
            changes += ahead(next(rest, NONE), f"{name} = {name}{first};")
        return changes

    def borrowed(self, value: Node) -> list[Change]:
        """With a method that the class has for this, and that this value was not passed through."""
        static = "static" in value.method.modifiers
        owners = [each for each in value.upward() if each.kind in TYPES]
        for method in (each for owner in owners for each in members(owner)):
            takes = method.parameter_types
            if takes == ["String"] == [method["type"].text] and type_of(value) == "String":
                usable = "static" in method.modifiers or not static
                covers = set(self.table) - {"\0", "\r", "\n"} <= set(_keys(method))
                wraps = any(each.op == "+" for each in results(method))
                named = re.fullmatch(_CLEANS, method.name)
                if usable and covers and named and not wraps and value not in method:
                    return around(value, f"{method.name}(", ")")
        return self.anew(value)


_Way = Callable[[Escape, Node], list[Change]]


def escaping(
    holes: Sequence[tuple[Escape, Node]], others: Callable[[], list[Change]], why: str
) -> Iterator[Fix]:
    """`others` deals with the holes that no escape can make safe."""
    raw = [(escape, value) for escape, value in holes if not escape.cleaner(value)]
    cleaned = [pair for pair in holes if pair not in raw]

    def escaped(fresh: _Way, old: _Way | None) -> list[Change]:
        again = [old(escape, value) for escape, value in cleaned] if old else []
        parts = [*(fresh(escape, value) for escape, value in raw), *again, others()]
        return [change for part in parts for change in part]

    yield from attempt(why, 0.9, escaped, Escape.borrowed, Escape.completed)
    yield from attempt(why, 0.75, escaped, Escape.borrowed, None)
    yield from attempt(why, 0.7, escaped, Escape.anew, Escape.anew)


def each_through(values: Node, name: str, escape: str, element: str) -> list[Change]:
    """Pass a list through a new helper, which calls `escape` on each `element`."""
    iterable = "Iterable<?>" if element == "Object" else f"Iterable<{element}>"
    kind = "String[]" if type_of(values).endswith("]") else iterable
    each = f"""
        private static java.util.List<String> $N({kind} values) {{
            java.util.List<String> escaped = new java.util.ArrayList<>();
            for ({element} value : values) {{
                escaped.add({escape}(value));
            }}
            return escaped;
        }}"""
    return through(values, name, each)


def steps(node: Node) -> list[Node]:
    """The calls of a chain of replacements, first to last."""
    return [*steps(node["object"]), node] if node.is_call(REPLACES) else []


def unescaped(cleaner: Node) -> Node:
    """The value that a method for escaping, or a chain of replacements, is given."""
    return cleaner.argument(0) if callee(cleaner) else steps(cleaner)[0]["object"]


def key_of(step: Node) -> str:
    """What a replacement looks for. Of a pattern, only the characters are told."""
    key = (constant(step.argument(0)) or "") if step.is_call(REPLACES) else ""
    return key if step.is_call("replace") else re.sub(r"\\(.)", r"\1", key)


def _keys(method: Node) -> str:
    """The characters that a method looks for, as against those that it writes."""
    return "".join(
        literal.literal_value
        for literal in method.find(*LITERALS)
        for call in [literal.parent.parent]
        if not call.is_call("append|format") and literal.parent.op != "+"
        if not (call.is_call(REPLACES) and literal is call.argument(1))
    )


def _parts_quotes(call: Node, number: int = 0) -> bool:
    """Whether an argument is a separator such as `','`, which makes one value into a list."""
    return bool(re.fullmatch(r"(['\"]).+\1", constant(call.argument(number)) or ""))


def _replacing(char: str, text: str) -> str:
    return f".replace({quoted(char)}, {quoted(text)})"
