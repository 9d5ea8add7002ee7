"""The generator that undoes the smallest part of the guilty commit that fixes the bug."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from crs.code.file_roles import FileRole
from crs.code.source_file import Function
from crs.domain import Patch
from crs.patch.generators.revert.ddmin import ddmin
from crs.patch.generators.revert.edits import Edit, to_patch
from crs.patch.generators.revert.step_dependencies import StepDependencies
from crs.patch.generators.revert.steps import HunkRevert, Step, split_commit
from crs.patch.interfaces import PatchTask, PatchTester
from crs.vcs.history import History

_SUSPECTS_TRIED = 3
_SINGLES_FIRST = 6
_RESTORED_ALONE = 2

Steps = tuple[Step, ...]


class RevertGenerator:
    """Reverts parts of a commit. Without `deletes` it only restores code, and gives up soon."""

    name = "reversal"

    def __init__(self, *, deletes: bool = True) -> None:
        self._deletes = deletes

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        blame, patchable = task.blame, task.challenge.patchable
        for commit in [blame.commit] if blame.commit else blame.suspects[:_SUSPECTS_TRIED]:
            if history := task.challenge.source_of(commit):
                suspicion = partial(_suspicion, task, history, commit)
                for pair_lines in (True, False):
                    undos = split_commit(history, commit, patchable, pair_lines=pair_lines)
                    undos = [undo for undo in undos if _is_own(task, history, undo)]
                    undos.sort(key=suspicion, reverse=True)
                    for patch in _Search(history, undos, tester, self._deletes).candidates():
                        yield patch.replace(why=_why(task, history, commit))
                    if not self._deletes:
                        break


def _why(task: PatchTask, history: History, commit: str) -> str:
    crash = task.reproducers[0].crash
    where = "".join(f" in {place.function}" for place in task.challenge.locate(crash.stack)[:1])
    return (
        f'Commit {commit[:10]} ("{history.subjects[commit]}") brought in the {crash.kind}{where}. '
        "This undoes the part of it that is at fault."
    )


def _is_own(task: PatchTask, history: History, undo: HunkRevert) -> bool:
    """By where its lines are now, which a later commit may have moved."""
    paths = {edit.path for step in undo.steps for edit in step.edits}
    return all(task.challenge.role(history.name, path) is FileRole.PROJECT for path in paths)


def _suspicion(task: PatchTask, history: History, commit: str, undo: HunkRevert) -> float:
    """How likely a hunk is to be the fault. Deleting new code works too, but loses a feature."""
    risks = next((c.risks for c in task.triage.commits if c.sha == commit), ())
    near = range(undo.lines.start - 1, undo.lines.stop + 1)
    suspicion = max((r.weight for r in risks if r.path == undo.path and r.line in near), default=0)
    suspicion += 4 * any(not step.deletes for step in undo.steps)
    path, function = _function_of(history, undo)
    line = undo.steps[0].edits[0].line
    crash = task.reproducers[0].crash
    closeness = [
        4 / (1 + depth / 2) + 1 / (1 + abs(place.line - line))
        for stack in (crash.stack, crash.freed, crash.allocated)
        for depth, place in enumerate(task.challenge.locate(stack))
        if function and place.path == path and function.first <= place.line <= function.last
    ]
    return suspicion + max(closeness, default=0)


class _Search:
    """Delta debugging over the steps of one commit."""

    def __init__(
        self, history: History, undos: list[HunkRevert], tester: PatchTester, deletes: bool
    ) -> None:
        self._deletes = deletes
        self._history = history
        self._undos = undos
        self._tester = tester
        self._dependencies = StepDependencies(history, undos)

    def candidates(self) -> Iterator[Patch]:
        """For each set of hunks that passes: its fewest lines, and failing that, all of it."""
        seen: set[Patch | None] = {None}
        for start in self._starts():
            if not self._passes(_joined(start)):
                continue
            hunks = _joined(ddmin(start, lambda some: self._passes(_joined(some))))
            for steps in (self._fewest_lines(hunks), hunks, _joined(start)):
                if (patch := self._patch(steps)) not in seen and patch:
                    seen.add(patch)
                    yield patch

    def _starts(self) -> Iterator[list[Steps]]:
        """Delta debugging needs a set that passes, and the whole commit often does not.

        Later commits depend on it, or the tests use what it added. So the parts that only put old
        code back are tried too.
        """
        whole = [undo.steps for undo in self._undos]
        restoring = [tuple(step for step in steps if not step.deletes) for steps in whole]
        if not self._deletes:
            yield from [[own] for own in restoring if own][:_RESTORED_ALONE]
            yield restoring
            return
        singles = [[[own], [steps]] for own, steps in zip(restoring, whole, strict=True)]
        yield from chain(*singles[:_SINGLES_FIRST])
        yield from (restoring, whole)
        functions: dict[object, list[Steps]] = defaultdict(list)
        for undo in self._undos:
            functions[_function_of(self._history, undo)].append(undo.steps)
        yield from functions.values()
        yield from chain(*singles[_SINGLES_FIRST:])

    def _fewest_lines(self, steps: list[Step]) -> list[Step]:
        steps = ddmin(sorted(steps, key=lambda step: step.deletes), self._passes)
        while True:
            opened = [inner for step in steps for inner in step.inner or [step]]
            if opened == steps or not self._passes(opened):
                return steps
            steps = ddmin(opened, self._passes)

    def _passes(self, steps: Sequence[Step]) -> bool:
        patch = self._patch(steps)
        return patch is not None and self._tester(patch)

    def _patch(self, steps: Sequence[Step]) -> Patch | None:
        chosen = self._dependencies.complete(steps)
        edits: list[Edit] = [edit for step in chosen for edit in step.edits]
        for undo in self._undos:
            restoring = [step for step in undo.steps if not step.deletes]
            if all(step in chosen for step in restoring or undo.steps):
                edits += undo.trim
        return to_patch(self._history, edits)


def _joined(hunks: Sequence[Steps]) -> list[Step]:
    return list(chain(*hunks))


def _function_of(history: History, undo: HunkRevert) -> tuple[str, Function | None]:
    """Where a hunk lies at the head."""
    edit = undo.steps[0].edits[0]
    file = history.file(history.head, edit.path)
    return edit.path, file.function_at(edit.line) if file else None
