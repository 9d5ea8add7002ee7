"""What no patch may do, however well it passes: the behaviour that the rules disqualify."""

from collections.abc import Iterator, Sequence

from crs.challenge.challenge import Challenge
from crs.code.diff import BadDiff, FileDiff, applied, read_diff
from crs.code.roles import is_harness, is_test
from crs.model import Patch
from crs.patch.rules import c, java, kernel
from crs.patch.rules.rule import Revised, Rule
from crs.patch.tailoring import tailored

# Every patch meets every rule: a project may mix languages.
RULES: tuple[Rule, ...] = (c.objections, kernel.objections, java.objections)


def objection(challenge: Challenge, patch: Patch, inputs: Sequence[bytes] = ()) -> str | None:
    """Why the patch is refused, or None. `inputs` are the bug's, which it must not single out."""
    try:
        diffs = read_diff(patch.diff)
    except BadDiff as error:
        return str(error)
    if not diffs:
        return "the patch changes nothing"
    reason = next(_objections(challenge, patch.source, diffs), None)
    return reason or next(tailored(challenge.sources[patch.source], diffs, inputs), None)


def _objections(challenge: Challenge, source: str, diffs: list[FileDiff]) -> Iterator[str]:
    harnesses = {harness.source for harness in challenge.project.harnesses.values()}
    history = challenge.sources[source]
    files = []
    for diff in diffs:
        for path in sorted(diff.paths):
            if is_harness(path) or f"src/{source}/{path}" in harnesses:
                yield f"it edits the harness {path}"
            if is_test(path):
                yield f"it edits the test {path}"
        file = history.file(history.head, diff.old_path) if diff.old_path else None
        lines = file.lines if file else []
        old, new = "".join(lines), "".join(applied(lines, diff.hunks))
        files.append(Revised(diff.new_path or diff.old_path or "", old, new))
    for rule in RULES:
        yield from rule(files)
