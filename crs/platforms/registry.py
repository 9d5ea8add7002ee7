"""Which engine serves which language."""

from crs.challenge.project import Project
from crs.errors import BadInput
from crs.platforms.engine import Engine
from crs.platforms.jvm.engine import Jazzer
from crs.platforms.kernel.engine import KernelEngine
from crs.platforms.kernel.layout import is_kernel
from crs.platforms.native.engine import LibFuzzer

_ENGINES: dict[str, Engine] = {"c": LibFuzzer(), "c++": LibFuzzer(), "java": Jazzer()}


def engine_for(project: Project) -> Engine:
    if is_kernel(project):
        return KernelEngine()
    if project.language not in _ENGINES:
        raise BadInput(
            f"project.yaml gives the language as {project.language!r}; "
            f"this release works on {', '.join(_ENGINES)}"
        )
    return _ENGINES[project.language]
