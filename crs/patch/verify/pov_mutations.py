"""Mutations of a PoV: other lengths, values and counts.

Those that still crash test whether a patch fixes the cause. Those that do not are the nearest
valid inputs, and test whether it refuses too much.
"""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

_MOST = 160
_LARGEST = 1 << 17
_NUMBERS = (0, 1, 127, 128, 255, 256, 4096, 65535, 65536, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1)


def mutations(pov: bytes, more: Iterable[bytes] = ()) -> list[bytes]:
    """The same ones every time, with a share for each kind of change, and one for `more`."""
    if len(pov) > _LARGEST:
        return [pov[: len(pov) // 2], pov[:-1]]
    kinds = [list(kind(pov)) for kind in (_lengths, _counts, _numbers, _bytes, _cuts)]
    for kind in kinds[1:]:
        random.Random(0).shuffle(kind)
    kinds.append(list(more))
    mixed = dict.fromkeys(chain(*zip_longest(*kinds)))
    return list(islice((v for v in mixed if v and v != pov and len(v) <= _LARGEST), _MOST))


def _lengths(data: bytes) -> Iterator[bytes]:
    """The longest words and runs, shortened and lengthened from inside."""
    patterns = (rb"[^\0-\x20]+", rb"\w+", rb"(?s)(.)\1+")
    spans = {found.span() for pattern in patterns for found in re.finditer(pattern, data)}
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span))[:4]:
        size, middle = end - start, (start + end) // 2
        for change in (-1, 1, -size // 2, size, 4096, 1 - size, 2, -2, 16, 255, 300, 65_535):
            if change < 0:
                yield data[: end + change] + data[end:]
            else:
                yield data[:middle] + data[middle : middle + 1] * change + data[middle:]


def _counts(data: bytes) -> Iterator[bytes]:
    """Lines and fields, dropped and repeated."""
    yield from (data * 2, data * 20)
    for pattern in (rb"(?m)^[^\n]*\n", rb"(?<![^,;& \n])[^,;& \n]+[,;& ]"):
        for piece in _spread(list(re.finditer(pattern, data)), 8):
            for times in (0, 2, 40, 600):
                if len(piece[0]) * times <= _LARGEST:
                    yield data[: piece.start()] + piece[0] * times + data[piece.end() :]


def _numbers(data: bytes) -> Iterator[bytes]:
    for number in _spread(list(re.finditer(rb"-?\d{1,20}", data)), 6):
        old = int(number[0])
        for new in (old - 1, old + 1, old // 2, old * 2, -old, -1, *_NUMBERS):
            yield data[: number.start()] + b"%d" % new + data[number.end() :]


def _bytes(data: bytes) -> Iterator[bytes]:
    """The first byte of each run, since the rest of a run is filling."""
    for run in _spread(list(re.finditer(rb"(?s)(.)\1*", data)), 48):
        at, old = run.start(), run[0][0]
        for new in ((old - 1) % 256, (old + 1) % 256, old // 2, 0, 0x80, 0xFF):
            yield data[:at] + bytes([new]) + data[at + 1 :]


def _cuts(data: bytes) -> Iterator[bytes]:
    for at in range(0, len(data), len(data) // 24 + 1):
        yield from (data[:at], data[:at] + data[at + 1 :])


def _spread(matches: list[re.Match[bytes]], most: int) -> list[re.Match[bytes]]:
    return matches[:: len(matches) // most + 1]
