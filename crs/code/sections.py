"""A file cut where its top-level blocks end.

From one revision to the next most sections stay as they were, so what is learned of one is kept.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from crs.code.text import decode, tokens

_END = re.compile(rb"^\};?[ \t\r]*\n", re.MULTILINE)


def sections(data: bytes) -> Iterator[bytes]:
    """Whole lines that add up to `data`. No cut lies inside a block or a comment."""
    start = last = depth = 0
    for end in (match.end() for match in _END.finditer(data)):
        piece = data[last:end]
        if piece.rfind(b"/*") > piece.rfind(b"*/"):
            continue
        last, depth = end, depth + _opened(piece)
        if depth <= 0:
            yield data[start:end]
            start, depth = end, 0
    if start < len(data):
        yield data[start:]


@lru_cache(maxsize=8192)
def _opened(piece: bytes) -> int:
    found = tokens(decode(piece)) if re.search(rb"""["'/][^\n]*[{}]""", piece) else decode(piece)
    return found.count("{") - found.count("}")
