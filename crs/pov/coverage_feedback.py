"""Coverage feedback for a model: how far an input got, and which condition stopped it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from crs.challenge.code_browser import Browser, Excerpt
from crs.code.source_file import Function, SourceFile
from crs.code.text import is_name, tokens
from crs.llm.code_tools import unqualified
from crs.llm.prompt_parts import listing
from crs.platforms.engine import Observation
from crs.platforms.registry import platform_of

_EXITS = frozenset(("return", "goto", "break", "continue", "throw"))
_CALLERS_SEARCHED = 40
_STOPS_SHOWN = 2
_CALLEES_SHOWN = 2
_LINES_SHOWN = 45
_FUNCTION_LINES = 200
_NO_CALLER = (
    "No caller of theirs is known to have run. The harness may have refused the input, or "
    "decoded it otherwise than you meant."
)
LEGEND = "In these listings, `*N` marks a line that ran N times and `-` one that never did."


class LineCounts:
    """How often each line ran, by path from `src/`. Nothing is known of a line with no count."""

    def __init__(self, browser: Browser, seen: Observation) -> None:
        self._browser = browser
        self._seen = {"/".join(place): lines for place, lines in seen.lines.items()}
        self._filled: dict[str, dict[int, int]] = {}

    @property
    def files_run(self) -> tuple[str, ...]:
        return tuple(path for path, lines in self._seen.items() if any(lines.values()))

    def of(self, path: str) -> dict[int, int]:
        if path not in self._filled:
            counts, project = self._seen.get(path, {}), self._browser.challenge.project
            if file := self._browser.split(path) and self._browser.file(path):
                counts = platform_of(project).fill_coverage(file, counts)
            self._filled[path] = counts
        return self._filled[path]


class CoverageFeedback:
    """Explains to a model why its inputs missed the suspect lines."""

    def __init__(self, browser: Browser, seen: Observation) -> None:
        self._browser = browser
        self._of = LineCounts(browser, seen).of

    def explain(self, wanted: Mapping[str, Sequence[int]]) -> str:
        """`wanted` are the suspect lines, by path. Those with no code on them are passed over."""
        lines = [(p, n) for p, numbers in wanted.items() for n in numbers if n in self._of(p)]
        missed = [(path, line) for path, line in lines if not self._of(path)[line]]
        if not lines:
            return "No suspect line has a count: this harness may lack them, or they hold no code."
        if not missed:
            said = f"All {len(lines)} suspect lines ran, so it is the values that must change."
            holder = self._browser.function_at(*lines[0])
            shown = [self.annotated(holder.around(lines[0][1], _LINES_SHOWN))] if holder else []
            return "\n".join([said, LEGEND, *shown])
        stops = dict.fromkeys(filter(None, (self._stop(*place) for place in _firsts(missed)[:8])))
        unreached = ", ".join(f"{path}:{line}" for path, line in _firsts(missed)[:8])
        head = f"{len(lines) - len(missed)} of {len(lines)} suspect lines ran. Not: {unreached}."
        if not stops:
            return f"{head}\n{_NO_CALLER}"
        described = (self._describe_stop(*stop) for stop in list(stops)[:_STOPS_SHOWN])
        return "\n".join([head, LEGEND, *described])

    def annotated(self, excerpt: Excerpt) -> str:
        marks = {n: f" *{count}" if count else " -" for n, count in self._of(excerpt.path).items()}
        return listing(excerpt, marks)

    def counts_of(self, name: str) -> str:
        """A function's listing, with how often each line ran."""
        if not (found := self._definition(unqualified(name))):
            return "No such function was found."
        return f"{LEGEND}\n{self.annotated(found.around(found.first, _FUNCTION_LINES))}"

    def _definition(self, name: str) -> Excerpt | None:
        """Of several with that name, one that ran, or else one that was built."""
        return max(
            self._browser.definitions(name),
            key=lambda e: (bool(self._ran(*e.place)), bool(self._of(e.path))),
            default=None,
        )

    def _ran(self, path: str, first: int, last: int) -> list[int]:
        counts = self._of(path)
        return [line for line in range(first, last + 1) if counts.get(line)]

    def _stop(self, path: str, line: int) -> tuple[str, int, int | None] | None:
        """The nearest function that ran on the way to a line: where it turned off, and left."""
        waiting, seen = [(path, line)], set[str]()
        for path, line in waiting:
            file = self._browser.file(path)
            if not file or len(seen) > _CALLERS_SEARCHED:
                break
            function = file.function_at(line)
            if function and self._ran(path, function.first, function.last):
                return path, *self._branch_not_taken(path, file, function, line)
            # A function may be reached through a table that names it.
            holder = function or file.definition_at(line)
            if holder and holder.name not in seen:
                seen.add(holder.name)
                waiting += [(p, n) for p, n, _ in self._browser.callers(holder.name)]
        return None

    def _branch_not_taken(
        self, path: str, file: SourceFile, function: Function, line: int
    ) -> tuple[int, int | None]:
        if self._of(path).get(line):
            return line, None
        start = function.first
        for branch in (b for b in reversed(file.branches) if line in b.arm):
            # An arm's first line may hold its condition too, or the end of the arm before it.
            if self._ran(path, branch.arm.start + 1, line):
                start = branch.arm.start
                break
            if self._ran(path, branch.condition.start, branch.condition.stop - 1):
                return branch.condition.start, None
        ran = self._ran(path, start, line) or [start]
        left = next((n for n in reversed(ran) if _EXITS & set(tokens(file.code[n - 1]))), ran[-1])
        guards = (b for b in reversed(file.branches) if left in b.arm and line not in b.arm)
        return next((branch.condition.start for branch in guards), left), left

    def _describe_stop(self, path: str, line: int, left: int | None) -> str:
        excerpt = self._browser.function_at(path, line)
        assert excerpt
        how = f", and left at line {left}" if left and left != line else ""
        condition = excerpt.file.code[line - 1].strip()
        parts = [f"The input was stopped by {path}:{line}, `{condition}`{how}."]
        if not (left or any(line in branch.condition for branch in excerpt.file.branches)):
            parts = [f"{path}:{line} ran, `{condition}`, but the function it names was not called."]
        parts.append(self.annotated(excerpt.around(line, _LINES_SHOWN)))
        # The cause often lies in a function whose result the condition tests.
        lead = tokens("\n".join(excerpt.file.code[max(excerpt.first, line - 3) : left or line]))
        called = [a for a, b in pairwise(lead) if is_name(a) and b == "("]
        callees = [
            (callee, ran)
            for name in dict.fromkeys(reversed(called))
            if (callee := self._definition(name))
            if (ran := self._ran(callee.path, callee.first, callee.last - 1))
        ]
        for callee, ran in callees[:_CALLEES_SHOWN]:
            parts.append(self.annotated(callee.around(ran[-1], _LINES_SHOWN)))
        return "\n".join(parts)


def without_listings(explanation: str) -> str:
    prose = re.sub(r"(?s)<code\b.*?</code>", "", explanation).replace(LEGEND, "")
    return " ".join(prose.split())


def _firsts(places: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """The first line of each run."""
    return [(path, line) for path, line in places if (path, line - 1) not in places]
