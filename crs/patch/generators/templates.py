"""The maker of small fixes, which has templates for each language."""

from collections.abc import Iterator

from crs.model import Patch
from crs.patch.task import PatchTask, Trial
from crs.platforms.jvm.templates import candidates as java
from crs.platforms.native.templates import candidates as c


class TemplateGenerator:
    name = "template"

    def candidates(self, task: PatchTask, cures: Trial) -> Iterator[Patch]:
        if any(frame.file.endswith(".java") for frame in task.reproducers[0].crash.stack):
            return java.candidates(task, cures)
        return c.candidates(task)
