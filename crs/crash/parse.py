"""Finds the reports in a program's output and hands each to its sanitizer's parser."""

import re
from collections.abc import Iterator

from crs.crash import asan, common, jazzer, kasan, kfence, libfuzzer, lsan, msan, oops, ubsan
from crs.crash.parser import Parser
from crs.model import Crash

# The first to match a line takes it, so the catch-all comes last.
_PARSERS = (
    jazzer.PARSER,
    kasan.PARSER,
    kfence.PARSER,
    oops.OOPS,
    oops.UBSAN,
    asan.PARSER,
    ubsan.PARSER,
    msan.PARSER,
    lsan.PARSER,
    libfuzzer.PARSER,
    common.PARSER,
)

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NEWLINE = re.compile(r"\r\n?|\n")


def parse_all(output: str) -> list[Crash]:
    """Every report, in order of appearance."""
    return [parser.read(lines) for parser, lines in _reports(output)]


def parse(output: str, wanted: str = "") -> Crash | None:
    """The first report that contains `wanted`, else the last fatal one, else the first."""
    reports = [(parser.read(lines), parser.fatal) for parser, lines in _reports(output)]
    asked_for = (crash for crash, _ in reports if wanted and wanted in crash.text)
    ended_it = (crash for crash, fatal in reversed(reports) if fatal)
    return next(asked_for, None) or next(ended_it, None) or (reports[0][0] if reports else None)


def _reports(output: str) -> Iterator[tuple[Parser, list[str]]]:
    current: Parser | None = None
    lines: list[str] = []
    for line in _NEWLINE.split(_COLOUR.sub("", output)):
        if starting := next((parser for parser in _PARSERS if parser.start.search(line)), None):
            if current:
                yield current, lines
            current, lines = starting, [line]
        elif current:
            lines.append(line)
            if current.end.search(line):
                yield current, lines
                current = None
    if current:
        yield current, lines
