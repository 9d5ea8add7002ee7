"""Which engine serves which language."""

from crs.challenge.kernel.layout import is_kernel
from crs.challenge.project import Project
from crs.engine.jazzer.engine import Jazzer
from crs.engine.kernel.engine import KernelEngine
from crs.engine.libfuzzer import LibFuzzer
from crs.engine.protocol import Engine
from crs.errors import BadInput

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
