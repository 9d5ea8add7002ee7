"""A commit, taken apart into pieces that can each be undone at the head."""

from collections.abc import Iterator
from dataclasses import dataclass

from crs.code.align import align, merge_line, rename, token_similarity
from crs.code.diff import Hunk
from crs.code.server_patch_rules import may_be_patched
from crs.code.source_file import SourceFile
from crs.code.text import squeeze, tokens
from crs.patch.generators.revert.edits import Edit
from crs.patch.generators.revert.line_tracking import HeadLine, LineTracker
from crs.vcs.history import History

_ANCHOR_REACH = 6
_CLEARLY_ALIKE = 0.7


@dataclass(frozen=True)
class Step:
    """One edited line put back, or one whole statement restored or deleted.

    Part of a restored statement is never a step: `return` without its `if` stops any crash.
    `text` is the code concerned, and `inner` holds the statements within a deleted block.
    """

    edits: tuple[Edit, ...]
    text: str
    deletes: bool = False
    inner: tuple["Step", ...] = ()


@dataclass(frozen=True)
class HunkRevert:
    """The steps that undo a hunk. `trim` is the layout and comments that go with restoring it."""

    path: str
    lines: range
    steps: tuple[Step, ...]
    trim: tuple[Edit, ...]


def split_commit(
    history: History, commit: str, suffixes: tuple[str, ...], *, pair_lines: bool = True
) -> list[HunkRevert]:
    """Without `pair_lines`, no line counts as an edit of another: the old can join the new."""
    parent = history.parents[commit][0]
    tracker = LineTracker(history, commit)
    undos = []
    for diff in history.diff(parent, commit):
        path = diff.new_path
        if not path or not may_be_patched(path, suffixes):
            continue
        old = history.file(parent, diff.old_path) if diff.old_path else SourceFile(path, b"")
        if old and (new := history.file(commit, path)):
            undos += [
                _HunkReverter(tracker, old, new, hunk, pair_lines).undo() for hunk in diff.hunks
            ]
    return [undo for undo in undos if undo.steps]


class _HunkReverter:
    """`old` is the file before the commit and `new` the file after it."""

    def __init__(
        self, tracker: LineTracker, old: SourceFile, new: SourceFile, hunk: Hunk, pair_lines: bool
    ) -> None:
        self._tracker = tracker
        self._old = old
        self._new = new
        self._hunk = hunk
        self._runs = old.statements(hunk.old_start, hunk.old_lines.stop - 1)
        self._pairs = self._edited_lines(pair_lines)

    def _edited_lines(self, pair_lines: bool) -> dict[int, int]:
        """From old lines to the new lines that they became."""
        hunk = self._hunk
        aligned = align(hunk.removed, hunk.added).items()
        pairs = {hunk.old_start + i: hunk.new_start + j for i, j in aligned}
        for first, last in self._runs:
            run = range(first, last + 1)
            # Where most of a statement is gone, a faint similarity of one line is chance.
            needed = 0 if all(line in pairs for line in run) else _CLEARLY_ALIKE
            for line in filter(pairs.__contains__, run):
                alike = token_similarity(
                    self._old.lines[line - 1], self._new.lines[pairs[line] - 1]
                )
                if alike < (needed if pair_lines else 1):
                    del pairs[line]
        return pairs

    def undo(self) -> HunkRevert:
        steps: list[Step] = []
        trim: list[Edit] = []
        for first, last in self._runs:
            run = range(first, last + 1)
            if _is_import(self._old, first):
                continue  # It comes back with the code that needs it.
            edited_only = all(line in self._pairs for line in run)
            for group in [[line] for line in run] if edited_only else [list(run)]:
                edits = tuple(filter(None, map(self._restore, group)))
                text = squeeze("".join(self._old.code[line - 1] for line in group))
                since = "".join(
                    self._new.code[self._pairs[n] - 1] for n in group if n in self._pairs
                )
                if text == squeeze(since):
                    trim += edits
                elif edits:
                    steps.append(Step((*edits, *self._imports(edits)), text))
        added = self._hunk.new_lines
        steps += self._deletions(added.start, added.stop - 1)
        return HunkRevert(self._new.path, added, tuple(steps), tuple(trim))

    def _imports(self, edits: tuple[Edit, ...]) -> list[Edit]:
        """Any commit since may have dropped an import, once nothing used it."""
        if not (self._old.language and (head := self._tracker.at_head(edits[0].path))):
            return []
        text = "".join(edit.text for edit in edits)
        missing = self._old.language.missing_imports(self._old.code, head.code, text)
        return [Edit(head.path, line, code, order=n) for n, (line, code) in enumerate(missing)]

    def _deletions(self, start: int, stop: int) -> Iterator[Step]:
        paired = set(self._pairs.values())
        comments: list[Edit] = []
        for first, last in self._new.statements(start, stop):
            lines = [line for line in range(first, last + 1) if line not in paired]
            places = filter(None, (self._tracker.place(self._new, line) for line in lines))
            edits = [Edit(place.file.path, place.line, replaces=True) for place in places]
            text = squeeze("".join(self._new.code[line - 1] for line in lines))
            if _is_import(self._new, first):
                continue  # Deleting one fixes nothing.
            if not text:
                comments += edits  # They go with the statement that follows them.
            elif edits:
                block = text.endswith("}") and last - first > 1
                inner = tuple(self._deletions(first + 1, last - 1)) if block else ()
                yield Step((*comments, *edits), text, deletes=True, inner=inner)
                comments = []

    def _restore(self, line: int) -> Edit | None:
        text = self._old.lines[line - 1]
        if line in self._pairs:
            partner = self._pairs[line]
            if not (place := self._tracker.place(self._new, partner)):
                return None
            base, text = (
                self._carried(t, partner, place) for t in (self._new.lines[partner - 1], text)
            )
            merged = merge_line(*(t.rstrip("\r\n") for t in (base, text, place.text)))
            return Edit(place.file.path, place.line, merged or text, replaces=True)
        following = min(
            (n for o, n in self._pairs.items() if o > line), default=self._hunk.new_lines.stop
        )
        for neighbour, offset in self._neighbours(following):
            if place := self._tracker.place(self._new, neighbour):
                text = self._carried(text, neighbour, place)
                return Edit(place.file.path, place.line + offset, text, order=line)
        return None

    def _neighbours(self, following: int) -> Iterator[tuple[int, int]]:
        """Lines to stand before (0) or after (1), best first.

        A check guards all that follows, so it goes ahead of what later commits have put in its
        gap. Where its two neighbours have been parted, it goes with the one that it guarded.
        """
        above, below = (self._tracker.place(self._new, n) for n in (following - 1, following))
        if above and below and _together(above, below):
            yield following - 1, 1
        code = self._new.code
        if following <= len(code) and len(tokens(code[following - 1])) > 1:
            yield following, 0
        for distance in range(_ANCHOR_REACH):
            yield following - 1 - distance, 1
            yield following + distance, 0

    def _carried(self, text: str, beside: int, place: HeadLine) -> str:
        """Old text, with the names and indentation that the line `beside` it has been given."""
        text = rename(text, self._tracker.names(self._new, beside, place))
        then, now = (
            line[: len(line) - len(line.lstrip(" \t"))]
            for line in (self._new.lines[beside - 1], place.text)
        )
        return now + text[len(then) :] if text.strip() and text.startswith(then) else text


def _together(above: HeadLine, below: HeadLine) -> bool:
    return (
        above.file.path == below.file.path
        and above.line + 1 < below.line
        and above.file.function_at(above.line) == below.file.function_at(below.line)
    )


def _is_import(file: SourceFile, line: int) -> bool:
    return bool(file.language and file.language.is_import(file.code[line - 1]))
