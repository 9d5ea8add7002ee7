"""The kernel platform."""

from pathlib import Path

from crs.challenge.project import Project
from crs.platforms.kernel import kfence_sampling, patch_rules
from crs.platforms.kernel.build_outputs import is_kernel
from crs.platforms.kernel.engine import KernelEngine
from crs.platforms.kernel.host_checks import host_checks
from crs.platforms.kernel.kcov import with_whole_blocks
from crs.platforms.kernel.toolchain import KernelToolchain
from crs.platforms.native.platform import PLATFORM as NATIVE
from crs.platforms.platform import Platform


class Kernel(Platform):
    """Linux, with a harness that runs in a guest. Its patches come from the templates for C."""

    name = "Kernel"
    project_languages = ("c",)
    languages = NATIVE.languages
    engine = KernelEngine()
    toolchain = KernelToolchain
    host_checks = staticmethod(host_checks)
    fill_coverage = staticmethod(with_whole_blocks)
    is_sampled = staticmethod(kfence_sampling.is_sampled)
    is_certain = staticmethod(kfence_sampling.is_certain)
    templates = staticmethod(NATIVE.templates)
    type_checker = staticmethod(NATIVE.type_checker)
    patch_objections = staticmethod(patch_rules.objections)
    prompt_notes = Path(__file__).with_name("prompt.md").read_text()

    def claims(self, project: Project) -> bool:
        return is_kernel(project)


PLATFORM = Kernel()
