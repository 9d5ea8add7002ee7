"""A commit's hunks, placed in their functions and with the comments taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from crs.code.diff import FileDiff, Hunk
from crs.code.source_file import Function, SourceFile, count_between
from crs.code.text import printable, squeeze
from crs.domain import Commit
from crs.vcs.history import History


@dataclass(frozen=True)
class Change:
    """A hunk. `lines` are in the new `file`. `context` is the code of the functions `around`."""

    path: str
    functions: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    context: str
    file: SourceFile
    lines: range
    around: tuple[Function, ...]


def hunks_of(
    history: History, commit: str, diffs: Sequence[FileDiff]
) -> Iterator[tuple[SourceFile, SourceFile, Hunk]]:
    """Each hunk of a source file, after that file as the first parent and the commit have it."""
    parent = history.parents[commit][0]
    diffs = [diff for diff in diffs if diff.hunks and any(map(history.languages.of, diff.paths))]
    sides = [((parent, diff.old_path or ""), (commit, diff.new_path or "")) for diff in diffs]
    files = history.files(key for pair in sides for key in pair if key[1])
    for diff, keys in zip(diffs, sides, strict=True):
        old, new = (files.get(key) or SourceFile("", b"") for key in keys)
        yield from ((old, new, hunk) for hunk in diff.hunks)


def changes_of(history: History, commit: str, diffs: Sequence[FileDiff]) -> Iterator[Change]:
    body = cache(SourceFile.body)
    for old, new, hunk in hunks_of(history, commit, diffs):
        removed, added = _code(old, hunk.old_lines), _code(new, hunk.new_lines)
        if squeeze("".join(removed)) == squeeze("".join(added)):
            continue
        names = dict.fromkeys(f.name for f in map(old.function_at, hunk.old_lines) if f)
        around = dict.fromkeys(filter(None, map(new.function_at, hunk.new_lines)))
        # Of several with one name, the one at the hunk is meant.
        near = {f.name: f for f in (new.function_at(hunk.new_start), *around) if f}
        around.update(dict.fromkeys(filter(None, (near.get(n) or new.function(n) for n in names))))
        yield Change(
            path=printable(new.path or old.path),
            functions=tuple(dict.fromkeys([*(f.name for f in around), *names])),
            removed=removed,
            added=added,
            context="\n".join(body(new, function) for function in around),
            file=new if new.path else SourceFile(old.path, b"", old.language),
            lines=hunk.new_lines,
            around=tuple(around),
        )


def lines_at_head(commit: Commit, path: str, file: SourceFile) -> tuple[list[int], list[Function]]:
    """A commit's lines of code in a file, and the functions that it changed but has no line in."""
    own = [line for line in commit.surviving.get(path, ()) if file.code[line - 1].strip()]
    changed = [function for name in commit.functions for function in file.functions_named(name)]
    # By name, so that the overloads of a function with such a line are not taken for changed.
    written = {f.name for f in changed if count_between(own, f.first, f.last)}
    return own, sorted((f for f in changed if f.name not in written), key=lambda f: f.first)


def _code(file: SourceFile, lines: range) -> tuple[str, ...]:
    return tuple(line for line in file.code[lines.start - 1 : lines.stop - 1] if line.strip())
