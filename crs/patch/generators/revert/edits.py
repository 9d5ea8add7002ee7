"""Edits to the files at the head, and the patch that they add up to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from crs.code.diff import BadDiff, write_diff
from crs.code.source_file import SourceFile
from crs.code.text import encode, squeeze, tokens
from crs.domain import Patch
from crs.vcs.history import History


@dataclass(frozen=True)
class Edit:
    """A `text` to go before a line, or in its place. `order` sorts those before one line."""

    path: str
    line: int
    text: str = ""
    replaces: bool = False
    order: int = 0


def to_patch(history: History, edits: Iterable[Edit]) -> Patch | None:
    """None where a build would be wasted: no code changes, or the syntax is broken."""
    by_path: dict[str, list[Edit]] = defaultdict(list)
    for edit in dict.fromkeys(edits):
        by_path[edit.path].append(edit)
    diffs, changes_code = [], False
    for path, group in sorted(by_path.items()):
        old = history.file(history.head, path)
        if old is None:
            return None
        new = SourceFile(path, encode(_apply(old.lines, group)), old.language)
        # Where the grammar is lost already, its count of errors says nothing; braces still do.
        if _open_braces(new) != _open_braces(old) or (new.syntax_errors and not old.syntax_errors):
            return None
        changes_code |= squeeze("".join(new.code)) != squeeze("".join(old.code))
        try:
            diffs.append(write_diff(path, old.lines, new.lines))
        except BadDiff:
            return None
    return Patch(source=history.name, diff="".join(diffs)) if changes_code else None


def _apply(lines: list[str], edits: list[Edit]) -> str:
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    slots = [["", line] for line in [*lines, ""]]
    for edit in sorted(edits, key=lambda edit: edit.order):
        text = edit.text and edit.text.rstrip("\r\n") + ending
        if edit.replaces:
            slots[edit.line - 1][1] = text
        else:
            slots[edit.line - 1][0] += text
    *body, last = [text for slot in slots for text in slot if text] or [""]
    return "".join(text if text.endswith("\n") else text + ending for text in body) + last


def _open_braces(file: SourceFile) -> int:
    found = tokens("\n".join(file.code))
    return found.count("{") - found.count("}")
