"""The changes that bring injections into Java: new calls of a sink, and lost defences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from crs.code.source_file import SourceFile
from crs.code.text import decode
from crs.platforms.jvm.sinks import SINKS, Sink
from crs.vcs.changes import Change

_CALLS = "[(method_invocation) (object_creation_expression)] @call"
_CONSTANT = re.compile(r"(?:\w+\.)*[A-Z][A-Z\d_]+")
_DEFENCE = re.compile(
    r"(?i)\b\w*(quote|escape|saniti[sz]e|normali[sz]e|canonical|realpath|validate|allow|permit"
    r"|whitelist|safe|InputFilter|resolveClass|prepareStatement|setString|setFeature|Exact)\w*"
    r"\s*[.(]"
)


@dataclass(frozen=True)
class SinkCall:
    """A call of a sink in a source file."""

    sink: Sink
    lines: range
    code: str


@lru_cache(maxsize=64)
def sink_calls(file: SourceFile) -> list[SinkCall]:
    """Those whose argument is not a constant."""
    code = "\n".join(file.code)
    return [
        SinkCall(sink, range(call.start_point[0] + 1, call.end_point[0] + 2), _text(call))
        for call in file.captures(_CALLS)
        for sink in list(_sinks_of(call, code))[:1]
    ]


def _sinks_of(call: Node, code: str) -> Iterator[Sink]:
    arguments = call.child_by_field_name("arguments")
    given = arguments.named_children if arguments else []
    created = _text(call.child_by_field_name("type")).rpartition(".")[2]
    name = "new" if created else _text(call.child_by_field_name("name"))
    receiver = call.child_by_field_name("object")
    for sink in SINKS:
        if name not in sink.methods:
            continue
        # The later arguments of these are the text to search, flags or a replacement.
        steering = given[:1] if sink.kind == "regular expression" else given
        if steering and all(map(_is_constant, steering)):
            continue
        if created in sink.types or (not created and _may_be(receiver, sink.types, code)):
            yield sink


def _may_be(receiver: Node | None, types: Sequence[str], code: str) -> bool:
    """There is no type checker here, so the file's declarations and imports have to tell."""
    if receiver is None:
        return False
    either = "|".join(types)
    if receiver.type not in ("identifier", "field_access"):
        return bool(re.search(rf"\b(?:new|create)?(?:{either})\b", _text(receiver))) or (
            "String" in types or bool(re.search(rf"\bimport [\w.]+\.(?:{either});", code))
        )
    name = _text(receiver).rpartition(".")[2]
    declared = rf"\b(?:{either}|var)(?:<[^;(){{}}]*>)?\s+{re.escape(name)}\b"
    return name in types or bool(re.search(declared, code))


def _is_constant(node: Node) -> bool:
    if node.type in ("binary_expression", "parenthesized_expression"):
        # A long concatenation is a deep tree, so its leaves are read from the text.
        names = re.findall(r"[A-Za-z_][\w.]*", re.sub(r'"(?:\\.|[^"\\])*"', "", _text(node)))
        return all(map(_CONSTANT.fullmatch, names))
    literal = node.type.endswith("literal") or node.type in ("true", "false")
    return literal or bool(_CONSTANT.fullmatch(_text(node)))


def _text(node: Node | None) -> str:
    return decode(node.text) if node and node.text else ""


def risks(change: Change) -> Iterator[tuple[str, float, str]]:
    """Each kind of risk of a hunk, with its weight and evidence."""
    calls, added, removed = sink_calls(change.file), change.added, change.removed
    on_changed = [call for call in calls if any(n in change.lines for n in call.lines)]
    nearby = [call for call in calls if change.file.function_at(call.lines.start) in change.around]
    for call in on_changed if added else ():
        risk = ("builds a sink's argument", 4.0) if call.sink.prepares else ("adds a sink", 8.0)
        yield *risk, f"{call.sink.kind}, {call.code}"
    kept = {name.lower() for line in added for name in _DEFENCE.findall(line)}
    for line in removed:
        if {name.lower() for name in _DEFENCE.findall(line)} - kept:
            yield "removes a defence", 7.0, line
    for call in nearby if (added or removed) and not on_changed else ():
        yield "changes the way to a sink", 4.0, f"{call.sink.kind}, {call.code}"
