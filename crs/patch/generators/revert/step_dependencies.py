"""The steps that must be undone together.

Half of a reversal is code that never existed. It may well stop the crash and pass the tests, and
still be wrong, so the search is never shown one.
"""

import re
from collections.abc import Iterator, Sequence

from crs.code.source_file import SourceFile
from crs.code.text import is_name, tokens
from crs.patch.generators.revert.steps import HunkRevert, Step
from crs.vcs.history import History

_EXITS = {"return", "goto", "break", "continue", "throw"}
_LONGEST_GUARD = 10
_DEFINITION = re.compile(
    r"""(?<!\.\s)(?<!->\s) \b(\w+)\s=\s
      | (?:^|[;{}]\s) (?!return|goto|else) \w+\s (?:\w+\s|\*\s)* (\w+)\s[;,\[(]
      | \#\sdefine\s(\w+)""",
    re.VERBOSE,
)


class StepDependencies:
    """Adds to a choice of steps those that must be undone with them."""

    def __init__(self, history: History, undos: Sequence[HunkRevert]) -> None:
        self._history = history
        self._undos = undos
        self._steps = [step for undo in undos for step in undo.steps]
        self._restoring = [step for step in self._steps if not step.deletes]
        self._needs: dict[Step, list[Step]] = {}

    def complete(self, steps: Sequence[Step]) -> list[Step]:
        chosen = list(steps)
        for step in chosen:
            if step not in self._needs:
                rules = (self._replaced, self._moved, self._definitions, self._guarded)
                self._needs[step] = [other for rule in rules for other in rule(step)]
            chosen += [other for other in dict.fromkeys(self._needs[step]) if other not in chosen]
        return chosen

    def _replaced(self, step: Step) -> Iterator[Step]:
        """New code is not deleted unless what it replaced comes back."""
        for undo in self._undos:
            if step.deletes and any(_within(step, own) for own in undo.steps):
                yield from (own for own in undo.steps if not own.deletes)

    def _moved(self, step: Step) -> Iterator[Step]:
        """A statement that the commit moved is moved back, not lost or doubled."""
        twins = [other for other in self._steps if other.text == step.text and other != step]
        if len(twins) == 1 and twins[0].deletes != step.deletes:
            yield twins[0]

    def _definitions(self, step: Step) -> Iterator[Step]:
        """Old code comes back with the declarations and assignments of the names that went."""
        if step.deletes:
            return
        file, line = self._place(step)
        function = file.function_at(line)
        present = set(tokens(file.body(function) if function else "\n".join(file.code)))
        missing = {token for token in _restored(step) if is_name(token)} - present
        for other in self._restoring:
            code = " ".join(_restored(other))
            defined = {name for m in _DEFINITION.findall(code) for name in m}
            other_file, other_line = self._place(other)
            owner = other_file.function_at(other_line)
            # A member stands between functions, and may be put back at the top of one.
            if other_file.language and (member := other_file.language.member_name(code)):
                defined, owner = {member}, None
            if missing & defined and (
                owner is None or (other_file.path, owner) == (file.path, function)
            ):
                yield other

    def _guarded(self, step: Step) -> Iterator[Step]:
        """A check's condition goes with the way out that it guards."""
        file, line = self._place(step)
        if step.deletes or not step.edits[0].replaces or not (guard := file.guard_at(line)):
            return
        code = "\n".join(file.code[guard.start - 1 : guard.stop - 1])
        if len(guard) <= _LONGEST_GUARD and _EXITS & set(tokens(code)):
            for other in self._restoring:
                if other.edits[0].path == file.path and line < other.edits[0].line < guard.stop:
                    yield other

    def _place(self, step: Step) -> tuple[SourceFile, int]:
        edit = step.edits[0]
        file = self._history.file(self._history.head, edit.path)
        assert file
        return file, edit.line


def _restored(step: Step) -> list[str]:
    return tokens("\n".join(edit.text for edit in step.edits))


def _within(step: Step, outer: Step) -> bool:
    return step == outer or any(_within(step, inner) for inner in outer.inner)
