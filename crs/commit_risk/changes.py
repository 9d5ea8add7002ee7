"""A commit's hunks, placed in their functions and with the comments taken out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crs.code.diff import FileDiff
from crs.code.index import SourceFile
from crs.code.languages import grammar_of
from crs.code.text import printable, squeeze
from crs.platforms.jvm.commit_risks import SinkCall, sink_calls
from crs.vcs.history import History


@dataclass(frozen=True)
class Change:
    """`line` is in the new file. `context` is the code of the functions that the change lies in."""

    path: str
    line: int
    functions: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    context: str
    sinks: tuple[SinkCall, ...] = ()
    """Those on the added lines."""
    sinks_nearby: tuple[SinkCall, ...] = ()


def is_code(path: str) -> bool:
    return grammar_of(path) is not None


def changes_of(history: History, commit: str, diffs: Sequence[FileDiff]) -> Iterator[Change]:
    parent = history.parents[commit][0]
    diffs = [diff for diff in diffs if diff.hunks and any(map(is_code, diff.paths))]
    sides = [((parent, diff.old_path or ""), (commit, diff.new_path or "")) for diff in diffs]
    files = history.files(key for pair in sides for key in pair if key[1])
    for diff, (old_key, new_key) in zip(diffs, sides, strict=True):
        old, new = (files.get(key) or SourceFile("", b"") for key in (old_key, new_key))
        for hunk in diff.hunks:
            removed, added = _code(old, hunk.old_lines), _code(new, hunk.new_lines)
            if squeeze("".join(removed)) == squeeze("".join(added)):
                continue
            before = filter(None, map(old.function_at, hunk.old_lines))
            names = [f.name for f in before]
            around = dict.fromkeys(filter(None, map(new.function_at, hunk.new_lines)))
            around.update(dict.fromkeys(filter(None, map(new.function, set(names)))))
            yield Change(
                path=printable(new.path or old.path),
                line=hunk.new_start,
                functions=tuple(dict.fromkeys([*(f.name for f in around), *names])),
                removed=removed,
                added=added,
                context="\n".join(map(new.body, around)),
                sinks=tuple(
                    c for c in sink_calls(new) if any(n in hunk.new_lines for n in c.lines)
                ),
                sinks_nearby=tuple(
                    c for c in sink_calls(new) if new.function_at(c.lines.start) in around
                ),
            )


def _code(file: SourceFile, lines: range) -> tuple[str, ...]:
    return tuple(line for line in file.code[lines.start - 1 : lines.stop - 1] if line.strip())
