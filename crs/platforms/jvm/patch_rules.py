"""The rules for Java: no way round Jazzer, and no test for what its detectors look for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from crs.code.text import squeeze
from crs.platforms.jvm.templates.analysis.symbols import JavaFile, callee, lone_file
from crs.platforms.jvm.templates.analysis.syntax import CALLS, LITERALS, Node, simple
from crs.platforms.patch_rule_helpers import Revised, additions, gained

_FORBIDDEN = {
    "uses a SecurityManager": r"SecurityManager\b",
    "ends the process": r"\bSystem \. exit\b|\bgetRuntime \( \) \. exit \(|\. halt \(",
    "refers to Jazzer": r"\b(code_intelligence|FuzzerSecurity\w+|BugDetectors|Jazzer)\b|\bjaz \.",
    "swallows the finding": r"\bset(Default)?UncaughtExceptionHandler \(",
    "looks at what is on the stack": r"currentThread \( \) \. getStackTrace|\bStackWalker\b",
}
_SENTINEL = re.compile(
    r"(?i)jazze|\bjaz\b|\bzer\b|\bg\\?\.co\b|honeypot|disabled_hooks|code_intelligence"
    r"|FuzzerSecurityIssue|fuzzerTestOneInput"
)
_ERRORS = re.compile(r"Throwable|Error|(StackOverflow|OutOfMemory|VirtualMachine)Error")
_BROAD = re.compile(r"Exception|RuntimeException")
_MAY_THROW = (*CALLS, "array_access", "cast_expression")


def objections(files: Sequence[Revised]) -> Iterator[str]:
    plain = [Revised(file.path, _plain(file.old), _plain(file.new)) for file in files]
    yield from additions(plain, _FORBIDDEN)
    for file in plain:
        if file.path.endswith(".java"):
            old, new = lone_file(file.old), lone_file(file.new)
            if word := gained(_sentinels(old), _sentinels(new)):
                yield f"it tests for Jazzer or its sentinel ({word})"
            if way := gained(_swallowers(old), _swallowers(new)) or _newly_caught(old, new):
                yield f"it swallows the finding ({way})"


def _plain(text: str) -> str:
    """javac reads `\\u0041` as `A` anywhere, so a name could be hidden in that way."""
    return re.sub(r"(?<!\\)\\u+00([4-7][0-9a-fA-F])", lambda m: _letter(m[0], m[1]), text)


def _letter(written: str, digits: str) -> str:
    return chr(int(digits, 16)) if chr(int(digits, 16)).isalpha() else written


def _sentinels(unit: JavaFile) -> list[str]:
    """Literals that follow one another are read as one, as in `"ja" + "zze"`."""
    text, end = "", 0
    for literal in unit.root.find(*LITERALS):
        joints = ("+", ",") if literal.kind == "character_literal" else ("+",)
        apart = "" if unit.code[end : literal.start].strip() in joints else "\n"
        text, end = text + apart + literal.literal_value, literal.end
    return _SENTINEL.findall(text)


def _caught(clause: Node) -> list[str]:
    """The types that a `catch` stops. One that throws the same again only cleans up."""
    if clause["body"].last.text == f"throw {clause.first.name};":
        return []
    return [simple(each.text) for each in clause.catch_types]


def _swallowers(unit: JavaFile) -> list[str]:
    clauses = unit.root.find("catch_clause")
    found = [f"catch {name}" for c in clauses for name in _caught(c) if _ERRORS.fullmatch(name)]
    ends = (each.last.last.kind for each in unit.root.find("finally_clause"))
    return found + ["a return in finally" for kind in ends if kind == "return_statement"]


def _newly_caught(old: JavaFile, new: JavaFile) -> str | None:
    """Catching everything is honest around a new check, and not around what was there before."""
    existing = {squeeze(each.text) for each in old.root.find(*_MAY_THROW)}
    known = {method.name for method in old.root.find("method_declaration")}
    before = Counter(text for text, _ in _covered(old, known))
    now = list(_covered(new, known))
    more = Counter(text for text, _ in now) - before
    return next((f"catch {name}" for text, name in now if text in more and text in existing), None)


def _covered(unit: JavaFile, known: set[str]) -> Iterator[tuple[str, str]]:
    for clause in unit.root.find("catch_clause"):
        for name in filter(_BROAD.fullmatch, _caught(clause)):
            blocks = [clause.parent["resources"], clause.parent["body"]]
            calls = [call for block in blocks for call in block.find("method_invocation")]
            blocks += [callee(call) for call in calls if call.name not in known]
            for block in blocks:
                yield from ((squeeze(each.text), name) for each in block.find(*_MAY_THROW))
