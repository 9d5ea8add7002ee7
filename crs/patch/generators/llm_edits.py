"""From edits that name the text to replace, as a model writes them, to a patch."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from crs.challenge.code_browser import Browser
from crs.code.diff import BadDiff, write_diff
from crs.code.text import split_lines, squeeze
from crs.domain import Patch
from crs.llm.code_tools import no_such_file

_NUMBERED = re.compile(r"(?m)^\d+\+?\| ?")


class Replacement(BaseModel):
    """One edit of a file."""

    path: str = Field(max_length=500)
    old: str = Field(description="Lines of the file, without their numbers. They must occur once")
    new: str = Field(description="What stands in their place")


class BadEdit(Exception):
    """The edits cannot be made into a patch. The message is for the model."""


def to_patch(browser: Browser, edits: Sequence[Replacement], why: str) -> Patch:
    """Raises `BadEdit`."""
    before: dict[tuple[str, str], list[str]] = {}
    after: dict[tuple[str, str], str] = {}
    for number, edit in enumerate(edits, 1):
        if problem := no_such_file(browser, edit.path):
            raise BadEdit(f"Edit {number}: {problem}")
        (path,) = browser.resolve(edit.path)
        place, file = browser.split(path), browser.file(path)
        if not (place and file):
            raise BadEdit(f"Edit {number}: {path} is no part of the source, and may not change.")
        text = after.get(place, "".join(before.setdefault(place, file.lines)))
        try:
            after[place] = _replaced(text, edit)
        except BadEdit as error:
            raise BadEdit(f"Edit {number}: {error}") from None
    if len(sources := {source for source, _ in after}) != 1:
        raise BadEdit("A patch must have edits, all in one source.")
    try:
        diffs = [write_diff(p[1], before[p], split_lines(after[p])) for p in sorted(after)]
    except BadDiff as error:
        raise BadEdit(f"It cannot be written as a diff: {error}.") from None
    if not any(diffs):
        raise BadEdit("The edits change nothing.")
    return Patch(source=sources.pop(), diff="".join(diffs), why=" ".join(why.split())[:600])


def _replaced(text: str, edit: Replacement) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    old, new = (re.sub(r"\r?\n", ending, _NUMBERED.sub("", part)) for part in (edit.old, edit.new))
    if not old.strip():
        raise BadEdit("`old` is empty.")
    spans = [m.span(1) for m in re.finditer(f"(?=({re.escape(old)}))", text)]
    if not spans:
        spans, new = _loosely(text, old), new.strip("\r\n") + ending * bool(new.strip())
    if not spans:
        raise BadEdit("`old` matches nothing. Copy the lines exactly.")
    if len(spans) > 1:
        lines = ", ".join(str(text.count("\n", 0, start) + 1) for start, _ in spans[:10])
        raise BadEdit(f"`old` matches at lines {lines}. Add neighbouring lines to tell them apart.")
    return text[: spans[0][0]] + new + text[spans[0][1] :]


def _loosely(text: str, old: str) -> list[tuple[int, int]]:
    """Whole lines that differ only in their spacing."""
    lines = [m for m in re.finditer(r"[^\n]*\n|[^\n]+", text) if m[0].strip()]
    have = [squeeze(line[0]) for line in lines]
    want = [squeeze(line) for line in split_lines(old) if line.strip()]
    starts = (at for at in range(len(have)) if have[at : at + len(want)] == want)
    return [(lines[at].start(), lines[at + len(want) - 1].end()) for at in starts]
