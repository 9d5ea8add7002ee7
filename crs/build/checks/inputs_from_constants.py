"""Inputs that may get past a check of the input, made from the constants above a crash."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from crs.challenge.challenge import Challenge
from crs.challenge.code_browser import Browser
from crs.code.constants import unescape
from crs.crash.signature import own_frames
from crs.domain import Crash

_MOST = 12
_FRAMES = 4
_LINES = 20
_PADDING = 64
_CONSTANT = re.compile(rb"""(["'])((?:\\.|[^\\\n]){1,64}?)\1|\b0[xX]([0-9a-fA-F]{1,16})""")


def inputs_from_constants(challenge: Challenge, crash: Crash) -> list[bytes]:
    """Each constant starts an input, and so do a line's together. The nearest come first."""
    browser, starts = Browser(challenge), list[bytes]()
    for frame in own_frames(crash.stack)[:_FRAMES]:
        # By name alone: the build may have copied the file, and a report's path is not trusted.
        paths = browser.by_name.get(PurePosixPath(frame.file).name, []) if frame.line else []
        for file in filter(None, map(browser.file, paths)):
            for line in reversed(file.data.split(b"\n")[: frame.line][-_LINES:]):
                found = [] if line.startswith(b"#include") else list(_constants(line))
                starts += [b"".join(found), *found]
    return [start + bytes(_PADDING) for start in dict.fromkeys(starts) if start][:_MOST]


def _constants(line: bytes) -> Iterator[bytes]:
    for _, text, digits in _CONSTANT.findall(line):
        if text:
            yield unescape(text)
        else:
            size, number = (len(digits) + 1) // 2, int(digits, 16)
            yield from dict.fromkeys((number.to_bytes(size, "little"), number.to_bytes(size)))
