"""Inputs that may get past a check of the input, made from the constants above a crash."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from crs.challenge.challenge import Challenge
from crs.crash.signature import own_frames
from crs.domain import Crash
from crs.store import safe_fs

_MOST = 12
_FRAMES = 4
_LINES = 20
_LARGEST = 4 << 20
_PADDING = 64
_CONSTANT = re.compile(rb"""(["'])((?:\\.|[^\\\n]){1,64}?)\1|\b0[xX]([0-9a-fA-F]{1,16})""")
_BYTE = re.compile(rb"\\x([0-9a-fA-F]{2})")


def inputs_from_constants(challenge: Challenge, crash: Crash) -> list[bytes]:
    """Each constant starts an input, and so do a line's together. The nearest come first."""
    starts: list[bytes] = []
    for frame in own_frames(crash.stack)[:_FRAMES]:
        for text in _files_called(challenge, PurePosixPath(frame.file).name) if frame.line else ():
            for line in reversed(text.split(b"\n")[: frame.line][-_LINES:]):
                found = [] if line.startswith(b"#include") else list(_constants(line))
                starts += [b"".join(found), *found]
    return [start + bytes(_PADDING) for start in dict.fromkeys(starts) if start][:_MOST]


def _constants(line: bytes) -> Iterator[bytes]:
    for _, text, digits in _CONSTANT.findall(line):
        if text:
            yield _BYTE.sub(lambda escape: bytes([int(escape[1], 16)]), text)
        else:
            size, number = (len(digits) + 1) // 2, int(digits, 16)
            yield from dict.fromkeys((number.to_bytes(size, "little"), number.to_bytes(size)))


def _files_called(challenge: Challenge, name: str) -> Iterator[bytes]:
    """By name alone: the build may have copied the file, and a report's path is not trusted."""
    for path in challenge.loose_files():
        if path.name == name:
            yield safe_fs.read_file(path, _LARGEST) or b""
    for history in challenge.sources.values():
        wanted = [
            (history.head, path)
            for path, size in history.sizes().items()
            if size <= _LARGEST and PurePosixPath(path).name == name
        ]
        yield from (file.data for file in history.files(wanted).values())
