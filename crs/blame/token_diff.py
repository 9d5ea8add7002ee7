"""What a commit changed against its first parent, as tokens. A merge has all that it brought."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from crs.code.source_file import SourceFile
from crs.code.text import is_name, tokens
from crs.vcs.changes import hunks_of
from crs.vcs.history import History


@dataclass(frozen=True)
class Edit:
    """One hunk. `before` and `after` name the functions and definitions that it lies in.

    `renames` says that it only gives new names to local things, so that it changes no behaviour.
    """

    path: str
    before: frozenset[str]
    after: frozenset[str]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    renames: bool = False

    @property
    def names(self) -> frozenset[str]:
        return self.before | self.after


def changed_paths(history: History, line: Sequence[str]) -> dict[str, list[str]]:
    """For each commit of a first-parent line but the first, with one process."""
    request = "".join(f"{commit} {history.parents[commit][0]}\n" for commit in line[1:])
    listing = history.git("diff-tree", "-r", "-z", "--always", "--stdin", stdin=request.encode())
    paths: dict[str, list[str]] = {}
    fields, commit = iter(listing.split("\0")[:-1]), ""
    for field in fields:
        if field.startswith(":"):
            paths[commit].append(next(fields))
        else:
            paths[commit := field] = []
    return paths


@lru_cache(maxsize=1024)
def edits_of(history: History, commit: str) -> list[Edit]:
    """Those of source files, less any that change only comments or layout."""
    edits, diffs = [], history.diff(history.parents[commit][0], commit)
    for old, new, hunk in hunks_of(history, commit, diffs):
        removed, added = _tokens_on(old, hunk.old_lines), _tokens_on(new, hunk.new_lines)
        if removed != added:
            before, after = _names_on(old, hunk.old_lines), _names_on(new, hunk.new_lines)
            same_parts = bool(after) and before == after
            renames = same_parts and all(_is_renamed(old, new, name) for name in after)
            edits.append(Edit(new.path or old.path, before, after, removed, added, renames))
    return edits


def _tokens_on(file: SourceFile, lines: range) -> tuple[str, ...]:
    return tuple(tokens("\n".join(file.code[lines.start - 1 : lines.stop - 1])))


def _names_on(file: SourceFile, lines: range) -> frozenset[str]:
    """The functions, or else the definitions, that hold some lines."""
    held = (n for n in lines if file.code[n - 1].strip())
    return frozenset(p.name for n in held if (p := file.function_at(n) or file.definition_at(n)))


def _is_renamed(old: SourceFile, new: SourceFile, name: str) -> bool:
    """Whether a function differs only in the names of variables that it declares."""
    pair = [[f for f in file.functions if f.name == name] for file in (old, new)]
    if any(len(functions) != 1 for functions in pair):
        return False
    then, now = tokens(old.body(pair[0][0])), tokens(new.body(pair[1][0]))
    if len(then) != len(now):
        return False
    pairs = set(zip(then, now, strict=True))
    one_to_one = len(pairs) == len(set(then)) == len(set(now))
    return one_to_one and all(a == b or (is_name(b) and _declares(then, a)) for a, b in pairs)


def _declares(code: list[str], name: str) -> bool:
    """Whether a name first appears after a type, at the start of a statement or a parameter."""
    at = code.index(name)
    lead = re.split(r"[;{}(,]", " ".join(code[:at]))[-1].split()
    typed = bool(lead) and lead[0].isidentifier() and lead[0] not in ("return", "else", "case")
    called = code[at + 1 : at + 2] == ["("]
    return typed and not called and all(t.isidentifier() or t == "*" for t in lead)
