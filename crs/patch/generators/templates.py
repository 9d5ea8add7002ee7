"""The generators of small fixes that are particular to the challenge's platform."""

from collections.abc import Callable, Iterator
from functools import partial

from crs.domain import Patch
from crs.errors import CrsError, Stopped
from crs.patch.interfaces import GeneratorFailed, PatchTask, PatchTester, Refused
from crs.patch.regression_risk import FAIR, Evidence
from crs.platforms.registry import platform_of


class RootCauseGenerator:
    """Offers the fixes that the platform finds by running the program, up to a fair one."""

    name = "template"

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        platform = platform_of(task.challenge.project)
        find = partial(platform.root_cause_patches, task, tester.builds, tester.examples)
        for patch in _own_errors(find):
            yield patch
            if not patch.doubt and _is_fair(tester.judge(patch)):
                return


class TemplateGenerator:
    """Offers the platform's templates.

    Where they are ordered it stops at a fair one, since a cruder would win a tie by its size.
    """

    name = "template"

    def candidates(self, task: PatchTask, tester: PatchTester) -> Iterator[Patch]:
        platform = platform_of(task.challenge.project)
        for patch in _own_errors(lambda: platform.templates(task, tester.builds)):
            yield patch
            if platform.ordered_templates and _is_fair(tester.judge(patch)):
                return


def _is_fair(verdict: Evidence | Refused) -> bool:
    return not isinstance(verdict, Refused) and verdict.chance >= FAIR


def _own_errors(patches: Callable[[], Iterator[Patch]]) -> Iterator[Patch]:
    """Only the generator's own errors are wrapped: not the verifier's, nor the machine's."""
    try:
        yield from patches()
    except (CrsError, OSError, Stopped):
        raise
    except Exception as error:
        raise GeneratorFailed(repr(error)) from error
