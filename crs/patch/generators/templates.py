"""The generator of small fixes, from the templates of the challenge's platform."""

from collections.abc import Iterator

from crs.domain import Patch
from crs.errors import CrsError, Stopped
from crs.patch.interfaces import GeneratorFailed, PatchTask, PatchTester, Refused
from crs.patch.regression_risk import FAIR
from crs.platforms.platform import Platform
from crs.platforms.registry import platform_of


class TemplateGenerator:
    """Offers the platform's templates.

    Where they are ordered it stops at a fair one, since a cruder would win a tie by its size.
    """

    name = "template"

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        platform = platform_of(task.challenge.project)
        for patch in _patches(platform, task):
            yield patch
            if platform.ordered_templates:
                verdict = tester.judge(patch)
                if not isinstance(verdict, Refused) and verdict.chance >= FAIR:
                    return


def _patches(platform: Platform, task: PatchTask) -> Iterator[Patch]:
    """Only the templates' own errors are wrapped: not the verifier's, nor the machine's."""
    try:
        yield from platform.templates(task)
    except (CrsError, OSError, Stopped):
        raise
    except Exception as error:
        raise GeneratorFailed(repr(error)) from error
