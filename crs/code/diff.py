"""Reading and writing unified diffs."""

import codecs
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from crs.code.text import decode, encode, split_lines
from crs.errors import with_detail

_ESCAPE = re.compile(rb'\\(?:[0-3][0-7]{2}|[abfnrtv"\\])')
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")
_UNUSUAL = re.compile('[\0-\x1f"\\\\\udc80-\udcff]')

_Opcode = tuple[Literal["replace", "delete", "insert", "equal"], int, int, int, int]


class BadDiff(ValueError):
    """A diff that cannot be read or written."""


@dataclass(frozen=True)
class Hunk:
    """One run of changed lines. A start is the first changed line, or the one after the gap."""

    old_start: int
    new_start: int
    removed: tuple[str, ...]
    added: tuple[str, ...]

    @property
    def old_lines(self) -> range:
        return range(self.old_start, self.old_start + len(self.removed))

    @property
    def new_lines(self) -> range:
        return range(self.new_start, self.new_start + len(self.added))


@dataclass(frozen=True)
class FileDiff:
    """The hunks of one file. A path is None on the side where the file does not exist."""

    old_path: str | None
    new_path: str | None
    hunks: tuple[Hunk, ...]

    @property
    def paths(self) -> set[str]:
        return {path for path in (self.old_path, self.new_path) if path}

    def follow(self, line: int) -> range:
        """Where an old line is afterwards. For one that changed, all of its hunk's new lines."""
        shift = 0
        for hunk in self.hunks:
            if line in hunk.old_lines:
                return hunk.new_lines
            if line >= hunk.old_lines.stop:
                shift += len(hunk.added) - len(hunk.removed)
        return range(line + shift, line + shift + 1)


def read_diff(text: str) -> list[FileDiff]:
    try:
        files = PatchSet(_unambiguous(split_lines(text)))
    except (UnidiffParseError, AttributeError, UnboundLocalError, ValueError) as error:
        raise BadDiff(with_detail("not a unified diff", str(error).strip())) from None
    diffs = []
    for file in files:
        hunks: list[Hunk] = []
        for hunk in file:
            old = hunk.source_start + (hunk.source_length == 0)
            new = hunk.target_start + (hunk.target_length == 0)
            removed: list[str] = []
            added: list[str] = []
            for kind, value in [*((line.line_type, line.value) for line in hunk), (" ", "")]:
                if kind == "-":
                    removed.append(value)
                elif kind == "+":
                    added.append(value)
                elif kind == " ":
                    if removed or added:
                        hunks.append(Hunk(old, new, tuple(removed), tuple(added)))
                    old, new = old + len(removed) + 1, new + len(added) + 1
                    removed, added = [], []
        diffs.append(FileDiff(_path(file.source_file), _path(file.target_file), tuple(hunks)))
    return diffs


def _unambiguous(lines: list[str]) -> list[str]:
    """unidiff takes the last ` b/` of a header for the start of the new name, as in `plan b/`.

    So each one within that name has its space masked, until `_path` puts it back.
    """
    for at, line in enumerate(lines):
        if line.startswith("diff --git ") and (count := len(re.findall(' "?b/', line))) > 1:
            inside = count // 2
            for later in range(at + 1, len(lines)):
                if lines[later].startswith(("diff --git ", "@@ ")):
                    break
                if moved := re.match("(?:rename|copy) to (.*)", lines[later]):
                    inside = moved[1].count(" b/")
                elif lines[later].startswith("+++ "):
                    lines[later] = "+++ " + lines[later][4:].replace(" b/", "\0b/")
            lines[at] = "\0b/".join(line.rsplit(" b/", inside))
    return lines


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    return [
        Hunk(a + 1, b + 1, tuple(old[a:a_end]), tuple(new[b:b_end]))
        for group in _Matcher(old, new).get_grouped_opcodes(0)
        for kind, a, a_end, b, b_end in group
        if kind != "equal"
    ]


def applied(lines: Sequence[str], hunks: Sequence[Hunk]) -> list[str]:
    """The hunks are taken at their word: nothing checks that they fit."""
    new = list(lines)
    for hunk in reversed(hunks):
        new[hunk.old_start - 1 : hunk.old_lines.stop - 1] = hunk.added
    return new


def line_after(diffs: Iterable[FileDiff], line: int) -> int:
    """Where a line of a file is once its diffs have been applied in turn."""
    for diff in diffs:
        line = diff.follow(line).start
    return line


def cuts_code(text: str) -> bool:
    """Whether a diff removes lines anywhere without putting others in their place."""
    return any(not hunk.added for file in read_diff(text) for hunk in file.hunks)


def unquote(path: str) -> str:
    """Undo the C quoting that git gives an unusual path."""
    if len(path) > 1 and path[0] == path[-1] == '"':
        return decode(_ESCAPE.sub(_unescaped, encode(path[1:-1])))
    return path


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")


def _quoted(path: str) -> str:
    if not _UNUSUAL.search(path):
        return path
    return '"' + _UNUSUAL.sub(lambda m: f"\\{encode(m[0])[0]:03o}", path) + '"'


def _path(header: str) -> str | None:
    path = unquote(header.rstrip("\r").replace("\0", " "))
    return None if path == "/dev/null" else path.partition("/")[2] or path


def write_diff(path: str, old: list[str], new: list[str]) -> str:
    """A diff for `git apply`. Context shrinks to step around lines that are not UTF-8."""
    # git ends a name that holds a space with a tab.
    end = "\t" * (" " in path)
    a, b = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    for context in (3, 2, 1):
        hunks = "".join(
            line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
            for line in _hunks(old, new, context)
        )
        if not _NOT_UTF_8.search(hunks):
            # The server's parser tells one file from the next by the first of these lines.
            return hunks and f"diff --git {a} {b}\n--- {a}{end}\n+++ {b}{end}\n{hunks}"
    raise BadDiff(f"the change to {path} touches lines that are not UTF-8")


def _hunks(old: list[str], new: list[str], context: int) -> Iterator[str]:
    for group in _Matcher(old, new).get_grouped_opcodes(context):
        (kind, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        # git needs a line of context after a change, but none before it.
        if context == 1 and kind == "equal" and a_end - a > 1 and _NOT_UTF_8.search(old[a]):
            group, a, b = group[1:], a + 1, b + 1
        yield f"@@ -{_span(a, a_end - a)} +{_span(b, b_end - b)} @@\n"
        for kind, a, a_end, b, b_end in group:
            yield from ((" " if kind == "equal" else "-") + line for line in old[a:a_end])
            yield from ("+" + line for line in new[b:b_end] if kind != "equal")


class _Matcher(SequenceMatcher[str]):
    """`difflib.unified_diff` rewrites common lines such as a lone brace, to save time.

    Matching only the part of the file that differs saves that time without the noise.
    """

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._top = top = _shared(old, new)
        self._tail = tail = _shared(old[top:][::-1], new[top:][::-1])
        super().__init__(None, old[top : len(old) - tail], new[top : len(new) - tail], False)
        self._ends = len(old), len(new)

    def get_opcodes(self) -> list[_Opcode]:
        """For the whole of both files, so that every hunk gets its context."""
        top, tail, (a, b) = self._top, self._tail, self._ends
        before: list[_Opcode] = [("equal", 0, top, 0, top)] if top else []
        after: list[_Opcode] = [("equal", a - tail, a, b - tail, b)] if tail else []
        middle = [
            (k, top + i, top + j, top + m, top + n) for k, i, j, m, n in super().get_opcodes()
        ]
        return [*before, *middle, *after]


def _shared(old: list[str], new: list[str]) -> int:
    return [*map(operator.eq, old, new), False].index(False)


def _span(before: int, count: int) -> str:
    return f"{before + bool(count)},{count}"
