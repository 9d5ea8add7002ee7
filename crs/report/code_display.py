"""Highlighted code, diff rows and hex dumps for the page. No markup is made here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Number, String, is_token_subtype

from crs.platforms.registry import LANGUAGES

Piece = tuple[str, str]
"""A class of the style sheet, or an empty string, and the text that has it."""

_CLASSES = ((Comment.Preproc, "k"), (Comment, "c"), (Keyword, "k"), (String, "s"), (Number, "n"))
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_ESCAPES = {9: "\\t", 10: "\\n", 13: "\\r"}
_lexer = cache(get_lexer_by_name)


@lru_cache(maxsize=1024)
def highlight(path: str, lines: tuple[str, ...]) -> list[list[Piece]]:
    if not (language := LANGUAGES.of(path)):
        return [[("", line)] for line in lines]
    text = "\n".join(lines) + "\n"
    # An excerpt may begin within a comment.
    opener = "/*\n" if "*/" in text.partition("/*")[0] else ""
    rows: list[list[Piece]] = [[]]
    for _, token, value in _lexer(language.name).get_tokens_unprocessed(opener + text):
        style = next((name for kind, name in _CLASSES if is_token_subtype(token, kind)), "")
        for number, part in enumerate(value.split("\n")):
            rows += [[]] if number else []
            if rows[-1] and rows[-1][-1][0] == style:
                part = rows[-1].pop()[1] + part
            rows[-1] += [(style, part)] if part else []
    return rows[bool(opener) :][: len(lines)]


@dataclass(frozen=True)
class DiffRow:
    """A row of a diff. `kind` is file, hunk, add, del, same or note. `text` keeps its sign."""

    kind: str
    text: str
    old: int | str = ""
    new: int | str = ""


def diff_rows(diff: str) -> Iterator[DiffRow]:
    """Takes a diff that was cut short too. A hunk's counts tell its lines from headers."""
    old = new = old_left = new_left = 0
    before = ""
    for line in diff.removesuffix("\n").split("\n"):
        line = line.removesuffix("\r")
        if line.startswith(("\\", "Binary files")):
            yield DiffRow("note", line)
        elif old_left > 0 or new_left > 0:
            kind = {"+": "add", "-": "del"}.get(line[:1], "same")
            was, stays = kind != "add", kind != "del"
            yield DiffRow(kind, line, old if was else "", new if stays else "")
            old, old_left, new, new_left = old + was, old_left - was, new + stays, new_left - stays
        elif hunk := _HUNK.match(line):
            old, old_left, new, new_left = map(int, hunk.groups("1"))
            yield DiffRow("hunk", line)
        elif line.startswith("--- "):
            before = line[4:].removeprefix("a/")
        elif line.startswith("+++ "):
            after = line[4:].removeprefix("b/")
            yield DiffRow("file", (before if after == "/dev/null" else after).rstrip("\t"))


def hex_rows(data: bytes) -> Iterator[tuple[str, str, str]]:
    """The offset, the bytes and their characters, sixteen a row."""
    for start in range(0, len(data), 16):
        row = data[start : start + 16]
        pairs = f"{row[:8].hex(' ')}  {row[8:].hex(' ')}"
        yield f"{start:04x}", f"{pairs:48}", re.sub(rb"[^ -~]", b".", row).decode()


def text_pieces(data: bytes) -> Iterator[Piece]:
    """ASCII as it is, and every other byte as an escape."""
    for number, part in enumerate(re.split(rb"([^ -~])", data)):
        if number % 2:
            yield "e", _ESCAPES.get(part[0], f"\\x{part.hex()}")
            yield from [("", "\n")] if part == b"\n" else []
        elif part:
            yield "", part.decode()
