"""Patches that were each written against the head, rewritten to apply one after another.

`git apply` wants a hunk's context unchanged, so it refuses even two patches that are only near.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from crs.challenge.challenge import Challenge
from crs.code.diff import BadDiff, applied, hunks_between, read_diff, write_diff
from crs.code.text import decode, split_lines
from crs.domain import Patch
from crs.platforms.templating.fix import Unfit

_Texts = dict[tuple[str, str], str]


def rebased(challenge: Challenge, patches: Sequence[Patch]) -> list[Patch]:
    """One stays as it is if no earlier one changed its files, or if one changed its lines."""
    texts: _Texts = {}
    stack = list(patches)
    for number, patch in enumerate(patches):
        with suppress(BadDiff, Unfit):
            stack[number] = _on_top(challenge, patch, texts)
    return stack


def _on_top(challenge: Challenge, patch: Patch, texts: _Texts) -> Patch:
    """`texts` are the files that have been changed so far, and are brought up to date."""
    history, diffs, now = challenge.sources[patch.source], [], _Texts()
    for diff in read_diff(patch.diff):
        path = diff.old_path or ""
        if path != diff.new_path or not (file := history.file(history.head, path)):
            raise BadDiff(f"the patch does more than change {path}")
        base, new = decode(file.data), "".join(applied(file.lines, diff.hunks))
        if (old := texts.get((patch.source, path), base)) != base:
            merge = partial(_by_lines, base, old)
            new = file.language.merge(base, old, new, merge) if file.language else merge(new)
        diffs.append((path, split_lines(old), split_lines(new)))
        now[patch.source, path] = new
    if now.keys() & texts.keys():
        patch = patch.replace(diff="".join(write_diff(*each) for each in diffs))
    texts |= now
    return patch


def _by_lines(base: str, ours: str, theirs: str) -> str:
    """Of two texts that go in at one place, ours comes first. The same change is made once."""
    lines = split_lines(base)
    hunks = {
        (hunk.old_start, len(hunk.removed), hunk.added): hunk
        for text in (ours, theirs)
        for hunk in hunks_between(lines, split_lines(text))
    }
    ordered = sorted(hunks.values(), key=lambda hunk: (hunk.old_start, len(hunk.removed)))
    if any(one.old_lines.stop > other.old_start for one, other in pairwise(ordered)):
        raise BadDiff("both patches change one line")
    return "".join(applied(lines, ordered))
