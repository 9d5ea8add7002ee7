"""The literals in a piece of code, as the bytes that an input would need to match them."""

import re
from collections.abc import Iterator

from crs.code.text import encode, tokens

LONGEST = 64
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_NAMED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|[1-9]\d*)[uUlL]*")


def unescape(literal: bytes) -> bytes:
    def byte(match: re.Match[bytes]) -> bytes:
        code = match[1]
        if code[:1] == b"x" and len(code) > 1:
            return bytes([int(code[1:], 16)])
        if code[0] in b"01234567":
            return bytes([int(code, 8) & 0xFF])
        return bytes([_NAMED.get(code[0], code[0])])

    return _ESCAPE.sub(byte, literal)


def constants(code: str) -> Iterator[bytes]:
    for token in tokens(re.sub(r"(?m)^\s*#\s*include.*$", "", code)):
        if token[0] in "\"'" and len(token) > 2:
            if len(text := unescape(encode(token[1:-1]))) <= LONGEST:
                yield text
        elif (number := _INTEGER.fullmatch(token)) and len(token) < 24:
            yield from _spellings(int(number[1], 0))


def _spellings(value: int) -> Iterator[bytes]:
    """Small numbers are left out: mutation finds them by itself."""
    if 16 <= value < 1 << 64:
        yield b"%d" % value
        width = next(width for width in (1, 2, 4, 8) if value < 1 << 8 * width)
        yield value.to_bytes(width, "little")
        yield value.to_bytes(width, "big")
