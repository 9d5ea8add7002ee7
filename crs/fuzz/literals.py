"""Inputs that lie inside tests and documents: strings, here-documents and blocks of code."""

import random
import re
from collections.abc import Collection, Iterator
from itertools import groupby, islice

from crs.challenge.challenge import Challenge
from crs.code.constants import unescape
from crs.code.file_roles import is_harness, is_test
from crs.fuzz.repo_files import read_files

_MOST = 1500
_WITH_KEYWORDS = 500
_LARGEST = 4096
_FILE_LIMIT = 1 << 20
_FILES = 150
_TURNS = 6

_SCRIPT = re.compile(r"(?i)\.(c|cc|cpp|h|java|py|pl|t|rb|sh|js|lua|go|test|tcl)$")
_DOCUMENT = re.compile(r"(?i)\.(md|rst|txt|adoc|[1-8])$|(^|/)readme[^/]*$")
_STRINGS = re.compile(rb'((?:"(?:\\.|[^"\\\n])*"\s*[.+]?\s*)+)')
_BLOCKS = (
    rb"(?s)<<[-~]?['\"]?(?P<end>\w+)['\"]?[^\n]*\n(?P<text>.{0,4096}?\n)\s*(?P=end)\b",
    rb'(?s)"""(?P<text>.{0,4096}?)"""',
    rb"(?ms)^```+[^\n]*\n(?P<text>.{0,4096}?)^```",
    rb"\n\n(?P<text>(?:(?: {2,}|\t)\S[^\n]*\n)+)",
    rb"`(?P<text>[^`\n]{4,200})`",
)
# Tcl quotes with braces.
_BRACES = re.compile(rb"\{([^{}]{8,4096})\}")


def find_literals(challenge: Challenge, keywords: Collection[bytes]) -> list[bytes]:
    """Those that use a suspect commit's keyword, and a sample of the rest."""
    changed = {
        path
        for history in challenge.sources.values()
        for path in history.changed_paths(history.initial, history.head)
    }
    paths = sorted(p for h in challenge.sources.values() for p in h.paths if _holds_inputs(p))
    sample = set(random.Random(0).sample(paths, min(len(paths), _FILES))) | changed
    sample |= set(islice(filter(_holds_inputs, sorted(challenge.loose_files)), _FILES))
    files = read_files(challenge, lambda path: path in sample and _holds_inputs(path), _FILE_LIMIT)
    texts = (text for path, data in files for text in _within(path, data))
    found = list(dict.fromkeys(text for text in texts if 3 < len(text) <= _LARGEST))
    random.Random(0).shuffle(found)
    words = {word.lower() for word in keywords if len(word) > 2}
    apt = (text for text in found if words.intersection(re.findall(rb"[\w-]+", text.lower())))
    return list(dict.fromkeys([*islice(apt, _WITH_KEYWORDS), *found]))[:_MOST]


def _holds_inputs(path: str) -> bool:
    in_tests = is_test(path) or is_harness(path) or "example" in path.lower()
    return bool(_DOCUMENT.search(path) or (in_tests and _SCRIPT.search(path)))


def _within(path: str, data: bytes) -> Iterator[bytes]:
    is_script = _SCRIPT.search(path)
    for pattern in _BLOCKS[:2] if is_script else _BLOCKS[2:]:
        for block in re.finditer(pattern, data):
            text = re.sub(rb"(?m)^[ \t]+", b"", block["text"]) if not is_script else block["text"]
            yield text
            if text.endswith(b"\n"):
                # A network protocol wants its own line endings, and an empty line to end a message.
                yield text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") + b"\r\n"
    if path.endswith((".test", ".tcl")):
        yield from (text.strip() for text in _BRACES.findall(data))
    elif is_script:
        yield from _strings(data)


def _strings(data: bytes) -> Iterator[bytes]:
    """Each string, and those that one kind of statement sends in a row, joined."""
    sent = []
    for found in _STRINGS.finditer(data):
        text = b"".join(map(unescape, re.findall(rb'"((?:\\.|[^"\\\n])*)"', found[1])))
        yield text
        if text.endswith(b"\n"):
            statement = data[data.rfind(b"\n", 0, found.start()) + 1 : found.start()]
            sent.append((statement.strip(), text))
    for _, group in groupby(sorted(sent, key=lambda pair: pair[0]), lambda pair: pair[0]):
        texts = [text for _, text in group]
        yield from (b"".join(texts[at : at + _TURNS]) for at in range(0, len(texts), _TURNS))
