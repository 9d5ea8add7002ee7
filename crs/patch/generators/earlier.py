"""The patch that a finding had at an earlier head, as a candidate at this one."""

from collections.abc import Iterator
from dataclasses import dataclass

from crs.domain import Patch
from crs.patch.interfaces import PatchTask, PatchTester


@dataclass
class EarlierPatch:
    """`name` is that of the generator that wrote it."""

    name: str
    patch: Patch

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        if self.patch.source in task.challenge.sources:
            yield self.patch
