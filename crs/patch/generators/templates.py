"""The generator of small fixes, from the templates of the challenge's platform."""

from collections.abc import Iterator

from crs.model import Patch
from crs.patch.interfaces import PatchTask, Refused, Trial
from crs.patch.regression_evidence import FAIR
from crs.platforms.registry import platform_of


class TemplateGenerator:
    """Where templates are ordered it stops at a fair one: a cruder would win a tie by its size."""

    name = "template"

    def candidates(self, task: PatchTask, cures: Trial) -> Iterator[Patch]:
        platform = platform_of(task.challenge.project)
        for patch in platform.templates(task):
            yield patch
            if platform.ordered_templates:
                verdict = cures.judge(patch)
                if not isinstance(verdict, Refused) and verdict.chance >= FAIR:
                    return
