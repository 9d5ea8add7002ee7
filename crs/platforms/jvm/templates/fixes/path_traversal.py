"""Path traversal: a path that is joined to a folder must stay inside it."""

import re
from collections.abc import Iterator
from itertools import islice

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import constant, only_value, origins
from crs.platforms.jvm.templates.analysis.symbols import (
    declared_type,
    fields_around,
    is_visible,
    type_of,
)
from crs.platforms.jvm.templates.analysis.syntax import NONE, Node, simple
from crs.platforms.jvm.templates.editing.guards import refuse
from crs.platforms.jvm.templates.editing.statements import member
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt

_OPENS = r"File(Input|Output)Stream|FileReader|FileWriter|RandomAccessFile|Scanner|Print\w+|ZipFile"
_ROOT = r"(?i)root|base|home|dir|folder"
_JOINS = 3
_FULL = {"Path": "java.nio.file.Path", "File": "java.io.File", "String": "String"}
_INSIDE = {
    "Path": """
        private static boolean $N(java.nio.file.Path folder, java.nio.file.Path path) {
            java.nio.file.Path root = folder.toAbsolutePath().normalize();
            return path.toAbsolutePath().normalize().startsWith(root);
        }""",
    "File": """
        private static boolean $N(java.io.File folder, java.io.File file) {
            try {
                java.io.File root = folder.getCanonicalFile();
                java.io.File parent = file.getCanonicalFile();
                while (parent != null && !parent.equals(root)) {
                    parent = parent.getParentFile();
                }
                return parent != null;
            } catch (java.io.IOException e) {
                return false;
            }
        }""",
}
_CLIMBS = r'$V.matches("(?s)(?:[/\\\\]|[A-Za-z]:).*|(?:.*[/\\\\])?\\.\\.(?:[/\\\\].*)?")'


def paths(context: CrashContext) -> Iterator[Fix]:
    for path in _opened(context):
        found = list(origins(context, path))
        joins = [each for each in found if _base(each)][:_JOINS]
        for number, join in enumerate(joins):
            for rank, base in enumerate(_bases(join)):
                why = _why(join, base.text)
                score, type_ = 0.8**number * 0.9**rank, type_of(base)
                yield from attempt(why, score, _confined, context, join, base.text, type_, base)
        for value in (*joins[:1], path):
            for root in _roots(value):
                name, type_ = root.name, declared_type(root)
                # A name that is relative to a file may climb, as far as the root.
                score = 1.05 if value in joins and _is_beside_a_file(value) else 0.7
                yield from attempt(
                    _why(value, name), score, _confined, context, value, name, type_, NONE
                )
        names = (each.arguments[-1] for each in found if _makes_path(each))
        for text in islice((n for n in (*names, path) if type_of(n) == "String"), not joins):
            why = f"{text.where} opens any path that it is given. It now takes only those below."
            yield from attempt(why, 0.5, refuse, context, text, _CLIMBS, "Invalid path")


def _why(value: Node, base: str) -> str:
    cause = f"{value.where} lets a name lead out of {base}."
    return f"{cause} The path is now normalised, and refused unless it lies inside."


def _opened(context: CrashContext) -> Iterator[Node]:
    for sink in context.sinks(r"\w+"):
        if sink.is_call(_OPENS) or re.fullmatch(
            r"Files|FileChannel|FileUtils", simple(sink["object"].text)
        ):
            both = sink.is_call(r"copy\w*|move\w*|mismatch")
            yield from (each for each in sink.arguments[: 1 + both] if constant(each) is None)


def _makes_path(node: Node) -> bool:
    factory = simple(node["object"].text) in ("Paths", "Path") and node.is_call("get|of")
    return bool(node.arguments) and (factory or node.is_call("File|resolve|resolveSibling"))


def _base(node: Node) -> Node:
    """The folder of an expression that puts a name from outside under it."""
    if node.kind == "binary_expression" and node.parent.op != "+" and type_of(node) == "String":
        first, *rest = node.operands
        texts = [constant(each) for each in (first, *rest)]
        slash = (texts[0] or "").endswith("/") or (texts[1] or "").startswith("/")
        is_join = slash or "separator" in rest[0].text or re.search(_ROOT, first.text)
        return first if is_join and None in texts[1:] else NONE
    if not _makes_path(node):
        return NONE
    parts = [node["object"]] * node.is_call(r"resolve\w*") + node.arguments
    return parts[0] if any(constant(each) is None for each in parts[1:]) else NONE


def _bases(join: Node) -> list[Node]:
    """A folder that is itself made from outside is no limit, so the one beneath it comes first."""
    found = [] if join.is_call("resolveSibling") else [_base(join)]
    base = _base(join)
    for _ in range(5):
        value = only_value(base)
        is_step = value.is_call(r"getParent(File)?|normalize|toAbsolutePath|toFile|toPath")
        if not (base := _base(value) or (value["object"] if is_step else NONE)):
            break
        if _base(value):
            found.insert(0, base)
    return found


def _is_beside_a_file(join: Node) -> bool:
    return join.is_call("resolveSibling") or only_value(_base(join)).is_call("getParent(File)?")


def _roots(near: Node) -> list[Node]:
    static = "static" in near.method.modifiers
    return [
        field
        for field in fields_around(near)
        if simple(declared_type(field)) in _FULL
        if re.search(_ROOT, field.name) and ("static" in field.parent.modifiers or not static)
    ][:2]


def _confined(
    context: CrashContext, value: Node, base: str, base_type: str, node: Node
) -> list[Change]:
    if node and not (node.is_pure and is_visible(node, value)):
        raise Unfit
    own = "Path" if value.is_call(r"resolve\w*") else simple(type_of(value))
    base_type = simple(base_type) or ("Path" if value.is_call("resolve") else "String")
    if own not in _FULL:
        raise Unfit
    kind = "Path" if own == "Path" else "File"
    name, helper = member(value, "isInside", _INSIDE[kind])
    folder = _as(kind, base_type, node.tight if node else base)
    condition = f"!{name}($B, {_as(kind, own, '$V')})"
    # The check follows a call such as `normalize`, so that the variable can be used.
    while value.role == "object" and value.parent.is_call("normalize|toAbsolutePath"):
        value = value.parent
    typed_base = (_FULL[kind], folder)
    return [*refuse(context, value, condition, "Invalid path", _FULL[own], base=typed_base), helper]


def _as(kind: str, type_: str, text: str) -> str:
    if type_ == kind:
        return text
    if type_ in _INSIDE:
        return f"{text}.to{kind}()"
    return f"java.nio.file.Paths.get({text})" if kind == "Path" else f"new java.io.File({text})"
