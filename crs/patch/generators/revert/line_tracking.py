"""Following the lines of an old commit to the head, through edits, moves and renames."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from crs.code.align import align, renames, token_similarity
from crs.code.diff import FileDiff
from crs.code.source_file import Function, SourceFile
from crs.code.text import squeeze, tokens
from crs.vcs.history import History

_DISTINCTIVE = 8
_SAME_FUNCTION = 0.6


@dataclass(frozen=True)
class HeadLine:
    """A line of a file at the head."""

    file: SourceFile
    line: int

    @property
    def text(self) -> str:
        return self.file.lines[self.line - 1]


class LineTracker:
    """Finds where each line of one commit stands at the head."""

    def __init__(self, history: History, commit: str) -> None:
        self._history = history
        self._diffs = history.diff(commit, history.head, ignore_spacing=True)
        self._by_old_path = {diff.old_path: diff for diff in self._diffs}
        self._file_maps: dict[str, dict[int, HeadLine]] = {}
        self._function_maps: dict[tuple[str, Function], dict[int, HeadLine]] = {}

    def place(self, file: SourceFile, line: int) -> HeadLine | None:
        """Where a line of the commit's version of a file stands now."""
        if not 0 < line <= len(file.lines):
            return None
        function = file.function_at(line)
        mapping = self._function_map(file, function) if function else self._file_map(file)
        if line in mapping:
            return mapping[line]
        # It may have moved on its own.
        twins = self._new_lines.get(squeeze(file.lines[line - 1]), [])
        return twins[0] if len(twins) == 1 else None

    def names(self, file: SourceFile, line: int, place: HeadLine) -> dict[str, str]:
        """The renames that old text from around `line` needs before it can stand at `place`."""
        function = file.function_at(line)
        mapping = self._function_map(file, function) if function else {}
        local = renames((file.lines[old - 1], new.text) for old, new in mapping.items())
        target = place.file.function_at(place.line)
        everywhere = set(tokens("\n".join(place.file.code)))
        nearby = set(tokens(place.file.body(target))) if target else everywhere
        return {
            **{old: new for old, new in self._wide_renames.items() if old not in everywhere},
            **{old: new for old, new in local.items() if old not in nearby},
        }

    def at_head(self, path: str | None) -> SourceFile | None:
        return self._history.file(self._history.head, path) if path else None

    @cached_property
    def _changed(self) -> list[tuple[FileDiff, SourceFile]]:
        diffs = {
            d.new_path: d
            for d in self._diffs
            if d.new_path and self._history.languages.of(d.new_path)
        }
        files = self._history.files((self._history.head, path) for path in diffs)
        return [(diffs[path], file) for (_, path), file in files.items()]

    @cached_property
    def _new_lines(self) -> dict[str, list[HeadLine]]:
        lines = defaultdict(list)
        for diff, file in self._changed:
            for place in (HeadLine(file, line) for hunk in diff.hunks for line in hunk.new_lines):
                if len(key := squeeze(place.text)) >= _DISTINCTIVE:
                    lines[key].append(place)
        return lines

    @cached_property
    def _wide_renames(self) -> dict[str, str]:
        hunks = [
            h for diff, _ in self._changed for h in diff.hunks if len(h.removed) == len(h.added)
        ]
        return renames(pair for h in hunks for pair in zip(h.removed, h.added, strict=True))

    def _file_map(self, file: SourceFile) -> dict[int, HeadLine]:
        if file.path not in self._file_maps:
            diff = self._by_old_path.get(file.path) or FileDiff(file.path, file.path, ())
            head = self.at_head(diff.new_path)
            numbers = _line_numbers(diff, len(file.lines)) if head else {}
            self._file_maps[file.path] = {
                old: HeadLine(head, new)
                for old, new in numbers.items()
                if head and new <= len(head.lines)
            }
        return self._file_maps[file.path]

    def _function_map(self, file: SourceFile, function: Function) -> dict[int, HeadLine]:
        key = (file.path, function)
        if key not in self._function_maps:
            mapping: dict[int, HeadLine] = {}
            if found := self._successor(file, function):
                mapping = _align(file, range(function.first, function.last + 1), *found)
                for helper in self._lifted_out(file, function, *found):
                    _prefer_closer(file, function, mapping, *helper)
            self._function_maps[key] = mapping
        return self._function_maps[key]

    def _lifted_out(
        self, file: SourceFile, function: Function, head: SourceFile, later: Function
    ) -> list[tuple[SourceFile, Function]]:
        """The functions that only the successor calls: they may hold part of the original."""
        new_names = set(tokens(head.body(later))) - set(tokens(file.body(function))) - {later.name}
        return [
            (other, f) for _, other in self._changed for f in other.functions if f.name in new_names
        ]

    def _successor(
        self, file: SourceFile, function: Function
    ) -> tuple[SourceFile, Function] | None:
        """The function that this one became: the most alike, with a bonus for the same name."""
        mapping = self._file_map(file)
        places = [mapping[n] for n in range(function.first, function.last + 1) if n in mapping]
        landed = Counter((place.file, place.file.function_at(place.line)) for place in places)
        options = [(head, later) for (head, later), _ in landed.most_common(2) if later]
        if options and options[0][1].name == function.name:
            return options[0]
        for diff, head in self._changed:
            touched = {head.function_at(line) for hunk in diff.hunks for line in hunk.new_lines}
            options += [(head, later) for later in head.functions if later in touched]
        mine = tokens(file.body(function))

        def score(option: tuple[SourceFile, Function]) -> float:
            matcher = SequenceMatcher(None, mine, tokens(SourceFile.body(*option)), autojunk=False)
            bonus = _SAME_FUNCTION * (option[1].name == function.name)
            return bonus + (matcher.ratio() if matcher.quick_ratio() >= _SAME_FUNCTION else 0)

        best = max(options, key=score, default=None)
        return best if best and score(best) >= _SAME_FUNCTION else None


def _align(
    file: SourceFile, lines: Sequence[int], head: SourceFile, later: Function
) -> dict[int, HeadLine]:
    pairs = align(
        [file.lines[line - 1] for line in lines], head.lines[later.first - 1 : later.last]
    )
    return {lines[i]: HeadLine(head, later.first + j) for i, j in pairs.items()}


def _prefer_closer(
    file: SourceFile,
    function: Function,
    mapping: dict[int, HeadLine],
    head: SourceFile,
    helper: Function,
) -> None:
    """Map into a helper the lines that are more alike there than where they are mapped now."""

    def fit(line: int, place: HeadLine | None) -> float:
        return token_similarity(file.lines[line - 1], place.text) if place else 0

    # A lone brace matches anywhere, so it is offered again, to follow the lines around it.
    lines = [
        line
        for line in range(function.first + 1, function.last)
        if fit(line, mapping.get(line)) < 1 or len(tokens(file.lines[line - 1])) < 2
    ]
    for line, place in _align(file, lines, head, helper).items():
        if fit(line, place) > fit(line, mapping.get(line)):
            mapping[line] = place


def _line_numbers(diff: FileDiff, count: int) -> dict[int, int]:
    numbers: dict[int, int] = {}
    at, shift = 1, 0
    for hunk in diff.hunks:
        numbers |= {line: line + shift for line in range(at, hunk.old_start)}
        pairs = align(hunk.removed, hunk.added).items()
        numbers |= {hunk.old_start + i: hunk.new_start + j for i, j in pairs}
        at, shift = hunk.old_lines.stop, hunk.new_lines.stop - hunk.old_lines.stop
    return numbers | {line: line + shift for line in range(at, count + 1)}
