"""Finds the reports in a program's output and hands each to its sanitizer's parser."""

import re
from collections.abc import Iterator, Sequence

from crs.crash import asan, libfuzzer, lsan, msan, sanitizer_common, ubsan
from crs.crash.assertion import assertion_before
from crs.crash.parser_base import Parser
from crs.domain import Crash

# The first to match a line takes it, so the catch-all comes last.
_LLVM = (
    asan.PARSER,
    ubsan.PARSER,
    msan.PARSER,
    lsan.PARSER,
    libfuzzer.PARSER,
    sanitizer_common.PARSER,
)

_LINES_BEFORE = 4
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NEWLINE = re.compile(r"\r\n?|\n")


def parse_all(output: str, parsers: Sequence[Parser] = ()) -> list[Crash]:
    """Every report, in order. A platform's own `parsers` go before those of LLVM's sanitizers."""
    return [_read(*report) for report in _reports(output, parsers)]


def parse(output: str, wanted: str = "", parsers: Sequence[Parser] = ()) -> Crash | None:
    """The first report that contains `wanted`, else the last fatal one, else the first."""
    reports = [(_read(*report), report[0].fatal) for report in _reports(output, parsers)]
    asked_for = (crash for crash, _ in reports if wanted and wanted in crash.text)
    ended_it = (crash for crash, fatal in reversed(reports) if fatal)
    return next(asked_for, None) or next(ended_it, None) or (reports[0][0] if reports else None)


def _read(parser: Parser, lines: list[str], before: list[str]) -> Crash:
    crash = parser.read(lines)
    assertion = assertion_before(before) if crash.kind in ("deadly-signal", "ABRT") else ""
    return crash.replace(text=f"{assertion}\n{crash.text}") if assertion else crash


def _reports(output: str, own: Sequence[Parser]) -> Iterator[tuple[Parser, list[str], list[str]]]:
    """Each report's parser and lines, and the few lines that came before it."""
    parsers = (*own, *_LLVM)
    current: Parser | None = None
    lines: list[str] = []
    before: list[str] = []
    printed = _NEWLINE.split(_COLOUR.sub("", output))
    for number, line in enumerate(printed):
        if starting := next((parser for parser in parsers if parser.start.search(line)), None):
            if current:
                yield current, lines, before
            current, lines = starting, [line]
            before = printed[max(number - _LINES_BEFORE, 0) : number]
        elif current:
            lines.append(line)
            if current.end.search(line):
                yield current, lines, before
                current = None
    if current:
        yield current, lines, before
