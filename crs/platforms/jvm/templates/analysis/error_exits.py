"""The ways in which a method already fails, which a new check copies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.symbols import (
    JavaFile,
    is_visible,
    lineage,
    members,
    type_of,
    unit_of,
    written_name,
)
from crs.platforms.jvm.templates.analysis.syntax import METHODS, TYPES, Node, simple

# Those of the JDK that take a message and suit bad input, each with what it extends.
_KNOWN = {
    "RuntimeException": "Exception",
    "IllegalArgumentException": "RuntimeException",
    "IllegalStateException": "RuntimeException",
    "SecurityException": "RuntimeException",
    "NumberFormatException": "IllegalArgumentException",
    "IOException": "Exception",
    "FileNotFoundException": "IOException",
    "MalformedURLException": "IOException",
    "EOFException": "IOException",
    "SQLException": "Exception",
    "NamingException": "Exception",
    "ScriptException": "Exception",
    "XPathExpressionException": "Exception",
    "SAXException": "Exception",
    "ServletException": "Exception",
    "ReflectiveOperationException": "Exception",
    "ClassNotFoundException": "ReflectiveOperationException",
}
_BAD_INPUT = "IllegalArgumentException"
_EMPTY = re.compile(r'null|false|-1|""|[\w.]*\.empty\w*\(\)|')
_NEUTRAL = {"void": "", "boolean": "false", "int": "-1", "long": "-1", "double": "0"}
_HANDLED = 2


@dataclass(frozen=True)
class Failure:
    """A statement that fails, with `$M` for a message. `throws` is empty for a return."""

    statement: str
    throws: str = ""
    is_checked: bool = False
    needs_context: bool = False


def failures(context: CrashContext, at: Node) -> list[Failure]:
    """Likeliest first. One that the code up the stack does not handle would end the program."""
    unit = unit_of(at)
    stack = "".join(site.method.text for site in context.stack if site.method)
    clauses = re.findall(r"catch\s*\(([^)]*)\)", context.harness + stack)
    handled = set(re.findall(r"\w+", " ".join(clauses)))
    scores: dict[Failure, float] = {}
    for failure, score in (*_throws(at, handled), *_returns(at)):
        safe = not failure.throws or failure.is_checked
        safe = safe or bool(handled & set(_ancestry(failure.throws, unit)))
        scores[failure] = max(scores.get(failure, 0), score + _HANDLED * safe)
    return sorted(scores, key=lambda failure: -scores[failure])


def _ancestry(name: str, unit: JavaFile) -> list[str]:
    own = list(lineage(unit.program.type_named(simple(name), unit)))
    names = [
        *(each.name for each in own),
        simple(own[-1]["superclass"].first.text if own else name),
    ]
    while names[-1] in _KNOWN:
        names.append(_KNOWN[names[-1]])
    return [*names, "Throwable"]


def _throws(at: Node, handled: set[str]) -> Iterator[tuple[Failure, float]]:
    unit, scope = unit_of(at), at.inside(*METHODS, "lambda_expression")
    declared = [t.text for each in scope.children if each.kind == "throws" for t in each.children]
    caught = [
        name.text
        for each in at.up_to(scope)
        if each.role in ("body", "resources") and each.parent.kind.startswith("try")
        for clause in each.parent.children
        for name in clause.catch_types
    ]
    allowed = {simple(name) for name in (*declared, *caught)}

    def made(name: str, call: str, needs_context: bool = False) -> list[Failure]:
        ancestry = _ancestry(name, unit)
        is_checked = "RuntimeException" not in ancestry
        fits = not is_checked or allowed & set(ancestry)
        return [Failure(f"throw {call};", name, is_checked, needs_context)] if fits else []

    for throw in unit.root.find("throw_statement"):
        thrown, score = throw.first, 3 if throw in scope else 1.8
        name = type_of(thrown)
        score -= 1.2 * (simple(name) in ("IllegalStateException", "RuntimeException"))
        if thrown.kind == "object_creation_expression" and _takes_message(name, unit):
            yield from ((each, score) for each in made(name, f"new {name}($M)"))
        elif name and (call := _copied(thrown, at)):
            yield from ((each, score) for each in made(name, call, needs_context=True))
    for number, name in enumerate((*caught, *declared)):
        if _takes_message(name, unit) and simple(name) != "RuntimeException":
            yield from ((each, 2.5 - number / 100) for each in made(name, f"new {name}($M)"))
    for name in sorted(each for each in handled if each.endswith("Exception")):
        if (own := unit.program.type_named(name, unit)) and _takes_message(name, unit):
            yield from ((each, 1.2) for each in made(name, f"new {written_name(own, unit)}($M)"))
    yield Failure(f"throw new {_BAD_INPUT}($M);", _BAD_INPUT), 1.5


def _takes_message(name: str, unit: JavaFile) -> bool:
    if not (own := unit.program.type_named(simple(name), unit)):
        return simple(name) in _KNOWN
    constructors = (each for each in members(own) if each.kind == "constructor_declaration")
    return any(each.parameter_types == ["String"] for each in constructors)


def _copied(thrown: Node, at: Node) -> str:
    """A call such as `error("...", position)`, with a new message."""
    texts = [each for each in thrown.arguments if type_of(each) == "String"]
    rest = [each for each in thrown.arguments if each not in texts[:1]]
    static = ["static" in each.inside(*METHODS).modifiers for each in (at, thrown)]
    if not texts or thrown.inside(*TYPES) is not at.inside(*TYPES) or static == [True, False]:
        return ""
    if not all(is_visible(each, at) for each in (*rest, thrown["object"])):
        return ""
    return thrown.text.replace(texts[0].text, "$M", 1)


def _returns(at: Node) -> Iterator[tuple[Failure, float]]:
    method = at.inside(*METHODS, "lambda_expression")
    if method.kind != "method_declaration":
        return
    for each in method["body"].find("return_statement"):
        branch = each.inside("if_statement", "catch_clause", "lambda_expression", *METHODS)
        if branch.kind in ("if_statement", "catch_clause") and _EMPTY.fullmatch(each.first.text):
            yield Failure(each.text), 2.2
    returned = method["type"].text
    if returned in _NEUTRAL or returned[:1].isupper() or returned.endswith("]"):
        yield Failure(f"return {_NEUTRAL.get(returned, 'null')}".strip() + ";"), -0.6
