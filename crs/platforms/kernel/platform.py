"""The kernel platform."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crs.build.workspace.workspace import Workspace
from crs.challenge.project import Project
from crs.code.source_file import SourceFile
from crs.model import Crash, Patch
from crs.platforms.kernel import kfence_sampling, patch_rules
from crs.platforms.kernel.build_outputs import is_kernel
from crs.platforms.kernel.engine import KernelEngine
from crs.platforms.kernel.host_checks import host_checks
from crs.platforms.kernel.line_counts import with_whole_blocks
from crs.platforms.kernel.toolchain import KernelToolchain
from crs.platforms.native.platform import PLATFORM as NATIVE
from crs.platforms.patch_rules import Revised
from crs.platforms.platform import Platform
from crs.platforms.templating.bug import Bug
from crs.sandbox.host_checks import Check


class Kernel(Platform):
    """Linux, with a harness that runs in a guest. Its patches come from the templates for C."""

    name = "Kernel"
    project_languages = ("c",)
    languages = NATIVE.languages
    engine = KernelEngine()
    toolchain = KernelToolchain

    def claims(self, project: Project) -> bool:
        return is_kernel(project)

    def host_checks(self) -> list[Check]:
        return host_checks()

    def prompt_notes(self) -> str:
        return Path(__file__).with_name("prompt.md").read_text()

    def fill_coverage(self, file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
        return with_whole_blocks(file, counts)

    def is_sampled(self, string: str, reports: Iterable[Crash]) -> bool:
        return kfence_sampling.is_sampled(string, reports)

    def is_certain(self, workspace: Workspace, harness: str, data: bytes, string: str) -> bool:
        return kfence_sampling.is_certain(workspace, harness, data, string)

    def templates(self, bug: Bug) -> Iterator[Patch]:
        return NATIVE.templates(bug)

    def patch_objections(self, files: Sequence[Revised]) -> Iterator[str]:
        return patch_rules.objections(files)


PLATFORM = Kernel()
