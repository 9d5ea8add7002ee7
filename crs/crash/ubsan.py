"""UndefinedBehaviorSanitizer's `runtime error` reports."""

import re
from collections.abc import Sequence

from crs.crash.parser_base import SUMMARY, Parser
from crs.crash.stack import first_stack, location
from crs.domain import Crash, Frame

# The location keeps out other programs' messages, such as Go's "panic: runtime error: ".
_HEADER = re.compile(r"(?:[\d)]|<unknown>): runtime error: ")
_SUMMARY_PLACE = re.compile(r"SUMMARY: UndefinedBehaviorSanitizer: [\w-]+ (.*?:\d{1,9}:\d{1,9})")
_DETAIL = re.compile(r": note: |#\d{1,6} 0x")
OPERAND = re.compile(r"(?<!\S)-?\d{1,20}(?![^\s,])")

# The SUMMARY line says only "undefined-behavior" by default, so the kind comes from the message.
# The names are the runtime's own. The first phrase that the message contains decides.
_KINDS = {
    "unsigned integer overflow": "unsigned-integer-overflow",
    "signed integer overflow": "signed-integer-overflow",
    "negation of": "signed-integer-overflow",
    "by -1 cannot be represented": "signed-integer-overflow",
    "division by zero": "integer-divide-by-zero",
    "shift exponent": "invalid-shift-exponent",
    "left shift of": "invalid-shift-base",
    "out of bounds for type": "out-of-bounds-index",
    "misaligned address": "misaligned-pointer-use",
    "with insufficient space": "insufficient-object-size",
    "null pointer passed as argument": "invalid-null-argument",
    "null pointer returned from function": "invalid-null-return",
    "applying zero offset": "nullptr-with-offset",
    "to non-null pointer": "nullptr-after-nonzero-offset",
    "applying non-zero offset": "nullptr-with-nonzero-offset",
    "null pointer of type": "null-pointer-use",
    "overflowed to": "pointer-overflow",
    "not a valid value for type 'bool'": "invalid-bool-load",
    "not a valid value for type '_Bool'": "invalid-bool-load",
    "not a valid value for type": "invalid-enum-load",
    "outside the range of representable values": "float-cast-overflow",
    "implicit conversion from": "implicit-conversion",
    "variable length array bound": "non-positive-vla-index",
    "reached an unreachable program point": "unreachable-call",
    "end of a value-returning function": "missing-return",
    "through pointer to incorrect function type": "function-type-mismatch",
    "does not point to an object of type": "dynamic-type-mismatch",
    "passing zero to": "invalid-builtin-use",
    "assumption of": "alignment-assumption",
    "control flow integrity check": "cfi-bad-type",
}


def _read(lines: Sequence[str]) -> Crash:
    if not SUMMARY.search(lines[-1]):
        # The program goes on after the error, and nothing marks where its output resumes.
        lines = [lines[0], *filter(_DETAIL.search, lines[1:])]
    where, _, message = lines[0].partition(": runtime error: ")
    verb = message.partition(" ")[0]
    kinds = (kind for words, kind in _KINDS.items() if words in message)
    return Crash(
        tool="UndefinedBehaviorSanitizer",
        kind=next(kinds, "undefined-behavior"),
        stack=_placed(first_stack(lines), _place(where, lines)),
        access="read" if verb == "load" else "write" if verb == "store" else None,
        text="\n".join(lines),
        operands=tuple(map(int, OPERAND.findall(message))),
    )


def _place(where: str, lines: Sequence[str]) -> Frame:
    # Output that lacks a newline runs into the path, and only the summary shows where that starts.
    summary = _SUMMARY_PLACE.match(lines[-1])
    return location(summary[1] if summary and where.endswith(summary[1]) else where.strip())


def _placed(stack: tuple[Frame, ...], place: Frame) -> tuple[Frame, ...]:
    """The message's location is compiled in, so it is known even when nothing is symbolised."""
    if not stack:
        return () if place == Frame() else (place,)
    if stack[0].file:
        return stack
    return (stack[0].replace(file=place.file, line=place.line), *stack[1:])


PARSER = Parser(_HEADER, _read, fatal=False)
