"""What a commit's diff says of a crash that begins with it: did it only open a route?"""

from collections.abc import Sequence
from functools import cached_property

from crs.blame.preexisting_bug.bounds_checks import bounds_at
from crs.blame.preexisting_bug.callers import is_reachable, uses
from crs.blame.token_diff import Edit, edits_of
from crs.challenge.challenge import Challenge, Location
from crs.code.symbols import plain_name
from crs.code.text import squeeze, tokens
from crs.crash.signature import own_frames
from crs.domain import BuildSpec, Crash
from crs.findings.same_bug import BadAccess, file_of, line_at


class DiffAnalysis:
    """A commit's diff, set against the `crash` and `access` of the commit's own build."""

    def __init__(
        self, challenge: Challenge, source: str, commit: str, crash: Crash, access: BadAccess
    ) -> None:
        self.access = access
        self._challenge = challenge
        self._history = history = challenge.sources[source]
        self.guilty = BuildSpec(source=source, commit=commit)
        self._parent = BuildSpec(source=source, commit=history.parents[commit][0])
        self._stack = challenge.locate(own_frames(crash.stack), self.guilty)
        self._edits = edits_of(history, commit)
        # From the commit back to its parent, so that a diff's old side has the crash's lines.
        self._undoing = history.diff(commit, history.parents[commit][0], ignore_spacing=True)

    def before(self, place: Location) -> Location | None:
        """Where the parent has a line. None if the commit wrote it."""
        diffs = self._undoing if place.source == self._history.name else []
        diff = next((each for each in diffs if each.old_path == place.path), None)
        if diff is None:
            return place
        if not place.line:
            # The optimiser has lost the line, so it is old only if all of its function is.
            old = place.replace(path=diff.new_path or place.path)
            then, now = self._body(self._parent, old), self._body(self.guilty, place)
            return old if squeeze(then) == squeeze(now) else None
        if diff.new_path and not any(place.line in hunk.old_lines for hunk in diff.hunks):
            return place.replace(path=diff.new_path, line=diff.follow(place.line).start)
        # Its function may have moved.
        text = squeeze(line_at(self._challenge, self.guilty, place))
        for path in filter(None, (each.new_path for each in diffs)):
            file = file_of(self._challenge, self._parent, place.replace(path=path))
            if function := file.function(place.function):
                for line in range(function.first, function.last + 1):
                    if squeeze(file.code[line - 1]) == text:
                        return place.replace(path=path, line=line)
        return None

    @cached_property
    def makes_access_bad(self) -> bool:
        """Whether it wrote the access, brought the memory, or dropped a bound on the way there."""
        if not all(map(self.before, self.access.places)) or self._brings_variable():
            return True
        return any(
            self._bounds(self._parent, [old]) - self._bounds(self.guilty, [place])
            for place in self._stack
            if (old := self.before(place))
        )

    @cached_property
    def other_routes(self) -> list[Location]:
        """If it only adds a way into old code: the parent's lines that lead there, no more bounded.

        Empty if it does more than that, or if no harness had a way there before.
        """
        old = next((n for n, place in enumerate(self._stack) if not self.before(place)), None)
        handed_something_new = self.access.call and old == 1
        if handed_something_new or not self._only_adds(new_call=old is not None):
            return []
        bounds = self._bounds(self.guilty, self._stack)
        if old is None:
            # It adds a label, an alternative or a table's row, on no line of the stack.
            return [place for place in map(self.before, self._stack[:2]) if place][-1:]
        callee = plain_name(self._stack[old - 1].function)
        return [
            use
            for use in uses(self._challenge, self._parent, callee)
            if self._bounds(self._parent, [use]) <= bounds
            and is_reachable(self._challenge, self._parent, use.function)
        ]

    def is_table(self, use: Location) -> bool:
        """Whether one of the parent's lines is outside any function, and so is never run."""
        return not file_of(self._challenge, self._parent, use).function_at(use.line)

    def nearby_code(self) -> str:
        """The parent's side of the changes, and its functions that are or lead to the stack's."""
        names = dict.fromkeys(plain_name(place.function) for place in self._stack[:3])
        places = [use for name in names for use in uses(self._challenge, self._parent, name)]
        places += filter(None, map(self.before, self._stack))
        removed = [" ".join(edit.removed) for edit in self._edits]
        bodies = dict.fromkeys(self._body(self._parent, place) for place in places)
        return "\n".join([*removed, *bodies])

    def _only_adds(self, *, new_call: bool) -> bool:
        functions = {plain_name(place.function) for place in self._stack}
        used = {t for place in self._stack for t in tokens(self._body(self.guilty, place))}
        edits = [edit for edit in self._edits if edit.names & used or functions & {*edit.added}]
        added = list(map(_net_addition, edits))
        if any(each is None for each in added):
            return False
        return new_call or any(
            each and ";" not in each and (edit.names & functions or functions.intersection(each))
            for edit, each in zip(edits, added, strict=True)
        )

    def _brings_variable(self) -> bool:
        """Whether it declared the local or global variable that is misused."""
        name = self.access.variable
        holders = [holder for holder, *_ in self.access.code[1:]]
        if not (name and holders):
            defined = any(name in edit.after for edit in self._edits)
            return defined and not any(name in edit.before for edit in self._edits)
        paths = [diff.new_path for diff in self._undoing if diff.new_path]
        touched = any(plain_name(holders[0]) in edit.after for edit in self._edits)
        files = self._history.files((str(self._parent.commit), path) for path in paths).values()
        bodies = (file.body(each) for file in files if (each := file.function(holders[0])))
        return touched and not any(name in tokens(body) for body in bodies)

    def _bounds(self, spec: BuildSpec, places: Sequence[Location]) -> set[str]:
        found = (bounds_at(file_of(self._challenge, spec, p), p.line) for p in places)
        return set[str]().union(*found)

    def _body(self, spec: BuildSpec, place: Location) -> str:
        file = file_of(self._challenge, spec, place)
        part = file.function_at(place.line) or file.definition_at(place.line)
        part = part if place.line else file.function(place.function)
        return file.body(part) if part else ""


def _net_addition(edit: Edit) -> list[str] | None:
    """The tokens that it puts between the old ones. None if it drops or reorders any."""
    left, extra = list(reversed(edit.removed)), []
    for token in edit.added:
        if left[-1:] == [token]:
            left.pop()
        else:
            extra.append(token)
    return None if left else extra
