"""What no patch may do, however well it passes: the behaviour that the rules disqualify."""

from collections.abc import Iterator, Sequence

from crs.challenge.challenge import Challenge
from crs.code.diff import BadDiff, FileDiff, applied, read_diff
from crs.code.file_roles import FileRole
from crs.code.harness_entry import entry_functions
from crs.code.source_file import SourceFile
from crs.code.text import encode
from crs.domain import Patch
from crs.patch.verify.overfitting import overfitting
from crs.platforms.patch_rule_helpers import Revised
from crs.platforms.registry import PLATFORMS


def objection(challenge: Challenge, patch: Patch, inputs: Sequence[bytes] = ()) -> str | None:
    """Why the patch is refused, or None. `inputs` are the bug's, which it must not single out."""
    try:
        diffs = read_diff(patch.diff)
    except BadDiff as error:
        return str(error)
    if not diffs:
        return "the patch changes nothing"
    reason = next(_objections(challenge, patch.source, diffs), None)
    return reason or next(overfitting(challenge.sources[patch.source], diffs, inputs), None)


def _objections(challenge: Challenge, source: str, diffs: list[FileDiff]) -> Iterator[str]:
    history = challenge.sources[source]
    files = []
    for diff in diffs:
        for path in sorted(diff.paths):
            if any(path.startswith(f"{folder}/") for folder in history.submodules):
                yield f"it edits {path}, which is a submodule's"
            elif (role := challenge.role(source, path)) is FileRole.UNUSED:
                yield f"it edits {path}, which is compiled into no harness"
            elif role is not FileRole.PROJECT:
                yield f"it edits the {role.value} {path}"
        file = history.file(history.head, diff.old_path) if diff.old_path else None
        lines = file.lines if file else []
        old, new = "".join(lines), "".join(applied(lines, diff.hunks))
        entry = entry_functions(file) if file else []
        if (
            file
            and entry
            and entry != entry_functions(SourceFile(file.path, encode(new), file.language))
        ):
            yield f"it edits the harness in {file.path}"
        files.append(Revised(diff.new_path or diff.old_path or "", old, new))
    # A project may mix languages, and a file of no known language may be included by any.
    for platform in PLATFORMS:
        own = [f for f in files if challenge.languages.of(f.path) in (*platform.languages, None)]
        yield from platform.patch_objections(own)
