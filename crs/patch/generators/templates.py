"""The maker of small fixes, which has templates for each language."""

from collections.abc import Iterator

from crs.model import Patch
from crs.patch.task import Case, Trial
from crs.platforms.jvm.templates import candidates as java
from crs.platforms.native.templates import candidates as c


class Templates:
    name = "template"

    def candidates(self, case: Case, cures: Trial) -> Iterator[Patch]:
        if any(frame.file.endswith(".java") for frame in case.witnesses[0].crash.stack):
            return java.candidates(case, cures)
        return c.candidates(case)
