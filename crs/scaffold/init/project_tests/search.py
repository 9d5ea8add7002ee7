"""Tries candidate commands, and repairs of them, until one passes and is shown to be a test."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from crs.build.diagnosis.failed_build import explain
from crs.process import Completed
from crs.scaffold.init.build_systems import GIVEN, RUN_PROGRAMS, BuildCommands
from crs.scaffold.init.project_tests.trap import Trap
from crs.scaffold.init.repairs import past_errors, with_hint, without_failures

_COMPILER_ERROR = re.compile(
    r"(?m)^\S+:\d+:\d+: error: |^clang\S*: error: |: undefined reference to |is not able to compile"
)
# No other compiler would help with these.
_LACKING = re.compile(r"^the .* is missing|No rule to make target|No such file or directory")


@dataclass(frozen=True)
class Found:
    """Commands that pass, once the tests named `failed` are left out."""

    steps: BuildCommands
    seconds: float
    failed: Sequence[str] = ()


@dataclass(frozen=True)
class Refusal:
    """Commands that pass, and why they are no test."""

    found: Found
    reason: str


@dataclass
class Search:
    """The search takes at most `seconds`, and then the time to prove what it has found."""

    trap: Trap
    seconds: float
    problems: list[str] = field(default_factory=list)
    """Why commands failed."""
    refusals: list[Refusal] = field(default_factory=list)
    out_of_time: bool = False

    def first(
        self, likely: Sequence[BuildCommands], guesses: Sequence[BuildCommands]
    ) -> Found | None:
        """One of the `guesses` gets only a part of the time, since it may do much else."""
        deadline = time.monotonic() + self.seconds
        queue, seen = list(dict.fromkeys([*likely, *guesses])), set()
        trusted = {steps.check for steps in likely}
        last = None
        while queue and (left := deadline - time.monotonic()) > 0:
            if (steps := queue.pop(0)) in seen:
                continue
            seen.add(steps)
            limit = left if steps.check in trusted else min(left, self.seconds / 3)
            # With no build to share, it starts clean at no cost.
            clean = steps.fresh or steps.compile == ":"
            shared, last = not clean and steps.build == last, steps.build
            done, found = self._pass(steps, limit, clean)
            if not found:
                self.problems.append(f"`{steps.shown}`: {explain(done, 'the run')}")
                queue = self._repaired(steps, done, queue)
                continue
            compiled = self.trap.marked("compiled")
            if isinstance(proved := self.trap.prove(found.steps, done), str):
                self.refusals.append(Refusal(found, f"`{steps.shown}` {proved}"))
                if compiled and steps.system != GIVEN and steps.shown != RUN_PROGRAMS:
                    # It may only build the tests.
                    queue.append(replace(steps, check=f"{steps.check}\n{RUN_PROGRAMS}"))
            # It must not depend on what an earlier candidate left.
            elif not shared or self._passes_alone(proved, limit):
                return replace(found, steps=proved)
        self.out_of_time = time.monotonic() >= deadline
        return None

    def _passes_alone(self, steps: BuildCommands, limit: float) -> bool:
        return self.trap.run(replace(steps, fresh=True), limit).ok and bool(self.trap.sprung())

    def _pass(
        self, steps: BuildCommands, limit: float, clean: bool
    ) -> tuple[Completed, Found | None]:
        done = self.trap.run(replace(steps, fresh=clean), limit)
        # What clang cannot compile is not left out before the project's own compiler has tried.
        premature = not steps.own_compiler and _COMPILER_ERROR.search(done.text)
        reducible = done.ending == "exited" and not (done.ok or premature or steps.system == GIVEN)
        fewer = reducible and without_failures(steps, done.text)
        if fewer and (again := self.trap.run(fewer[0], limit)).ok:
            return again, Found(fewer[0], done.seconds, fewer[1])
        return done, Found(steps, done.seconds) if done.ok else None

    def _repaired(
        self, steps: BuildCommands, done: Completed, queue: list[BuildCommands]
    ) -> list[BuildCommands]:
        """The queue after a failure. Commands that share a failed build share its repairs."""
        built = self.trap.marked("built")
        alike = [steps, *(each for each in queue if not built and each.build == steps.build)]
        queue = [each for each in queue if each not in alike]
        if done.ending != "exited":
            return queue
        if not built and with_hint(steps, done.text):
            return [*filter(None, (with_hint(each, done.text) for each in alike)), *queue]
        if not built and self.trap.marked("compiled") and steps.system != GIVEN:
            # Only a fresh tree is sure to hold no old program in place of one that fails to build.
            queue.append(replace(past_errors(steps), fresh=True))
        own = [replace(each, own_compiler=True) for each in alike]
        if steps.own_compiler or _LACKING.search(explain(done).splitlines()[0]):
            return queue
        return [*own, *queue] if _COMPILER_ERROR.search(done.text) else [*queue, *own]
