"""Patches that recognise the bug's inputs, where they should fix the bug."""

import codecs
import re
from collections.abc import Iterator, Sequence

from crs.code.diff import FileDiff
from crs.code.text import encode, tokens, without_comments
from crs.vcs.history import History

_NUMBER = r"0[xX][0-9a-fA-F]{1,16}|[1-9]\d{0,18}|0"
_BYTE = rf"'(?:\\.[0-9a-fA-F]*|[^'\\])'|(?:{_NUMBER})\b"
_EQUALS = re.compile(rf"[=!]=\s*({_NUMBER})[uUlL]*\b|\b({_NUMBER})[uUlL]*\s*[=!]=")
_ELEMENT = re.compile(rf"\[\s*(\d{{1,9}})\s*\]\s*[=!]=\s*({_BYTE})")
_TABLE = re.compile(rf"\{{((?:\s*(?:{_BYTE})\s*,?){{4,}})\s*\}}")
_COMPARES = re.compile(r"\b\w*(cmp|strstr|memmem)\s*\(")
_MATCHES = re.compile(r"\.(equals\w*|contains|startsWith|endsWith|indexOf)\s*\(")
# Java's honest checks name schemes and programs, which an input holds too, but not as most of it.
_MOST_OF_AN_INPUT = 0.75
# Honest checks compare with small numbers and short marks, and a small input has them by chance.
_SHORTEST = 4
_FEWEST_ELEMENTS = 3


def overfitting(
    history: History, diffs: Sequence[FileDiff], inputs: Sequence[bytes]
) -> Iterator[str]:
    """Reasons to think so. What the file has, or once had, is the project's own knowledge."""
    for diff in diffs if inputs else ():
        path = diff.old_path or ""
        file = history.file(history.head, path) if path else None
        known = set(tokens("".join(file.lines))) if file else set()
        for hunk in diff.hunks:
            added = without_comments("".join(hunk.added))
            for text, what in _matches(added, known, inputs):
                if not history.git("log", "-1", "--format=%H", f"-S{text}", history.head).strip():
                    yield f"it singles out the {what} of an input of the bug ({text})"


def _matches(added: str, known: set[str], inputs: Sequence[bytes]) -> Iterator[tuple[str, str]]:
    for test in _EQUALS.finditer(added):
        number = test[1] or test[2]
        is_length = any(len(data) == int(number, 0) > _SHORTEST for data in inputs)
        of_a_byte = added[: test.start()].rstrip().endswith("]")
        if is_length and number not in known and not of_a_byte:
            yield _line(added, test), "length"
    if _COMPARES.search(added):
        literals = {t: _unquoted(t) for t in tokens(added) if t[0] == '"' and t not in known}
        literals |= {
            m[0]: bytes(map(_byte, re.findall(_BYTE, m[1]))) for m in _TABLE.finditer(added)
        }
        for text, value in literals.items():
            if len(value) >= _SHORTEST and any(value in data for data in inputs):
                yield text, "bytes"
    if _MATCHES.search(added):
        for text in (t for t in tokens(added) if t[0] == '"' and t not in known):
            value = _unquoted(text)
            held = (data for data in inputs if len(value) >= _SHORTEST and value in data)
            if any(len(value) >= _MOST_OF_AN_INPUT * len(data) for data in held):
                yield text, "bytes"
    elements = list(_ELEMENT.finditer(added))
    wanted = {int(test[1]): _byte(test[2]) for test in elements}
    if len(wanted) >= _FEWEST_ELEMENTS and any(wanted.values()) and max(wanted) < 1 << 16:
        pattern = b"".join(
            re.escape(bytes([wanted[at]])) if at in wanted else b"."
            for at in range(max(wanted) + 1)
        )
        if any(re.search(pattern, data, re.DOTALL) for data in inputs):
            yield _line(added, elements[0]), "bytes"


def _line(text: str, match: re.Match[str]) -> str:
    return text.split("\n")[text.count("\n", 0, match.start())].strip()


def _unquoted(literal: str) -> bytes:
    try:
        return codecs.decode(encode(literal[1:-1]), "unicode_escape").encode("latin-1")
    except UnicodeError:
        return b""


def _byte(text: str) -> int:
    return (_unquoted(text) or b"\0")[0] if text[0] == "'" else int(text, 0) & 0xFF
