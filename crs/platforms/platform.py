"""The one interface between the stages and a platform, such as the JVM."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from crs.build.incremental_builder import Recompile
from crs.build.manager import BuildManager
from crs.build.toolchain import Toolchain
from crs.build.workspace.workspace import Workspace
from crs.challenge.code_browser import Browser
from crs.challenge.project import Project
from crs.code.languages import Language
from crs.code.source_file import SourceFile
from crs.domain import Crash, Patch, Reproducer, Strategy
from crs.platforms.engine import Engine, LinkedLines, Place
from crs.platforms.line_values import NoValues, Values, Watch
from crs.platforms.patch_rule_helpers import Revised
from crs.platforms.templating.bug import Bug, Differences, Examples
from crs.sandbox.host_checks import Check
from crs.vcs.changes import Change


class Platform:
    """A family of projects. A subclass must set the first four attributes, and may set the rest."""

    name: str
    """As `crs doctor` shows it."""
    project_languages: tuple[str, ...]
    """The values of `language` in `project.yaml` that it serves."""
    languages: Sequence[Language]
    """Those of its source files."""
    engine: Engine

    toolchain: type[Toolchain] = Toolchain
    """How it is built, and the parsers of its crash reports."""
    recompile: Recompile | None = None
    """A way to rebuild only what changed, without the challenge's script."""
    heavy_runtime = False
    """Whether a harness takes seconds to start, and keeps several threads busy."""
    strategies: Sequence[Strategy] = (Strategy.EDITS,)
    """Those that its engine tells apart. One that is listed twice gets twice the time."""

    def claims(self, project: Project) -> bool:
        return project.language in self.project_languages

    def host_checks(self) -> list[Check]:
        """What the local sandbox needs on this machine."""
        return []

    # Ranking commits

    def commit_risks(self, change: Change) -> Iterable[tuple[str, float, str]]:
        """The particular risks of a hunk in one of its languages: kind, weight and code."""
        return ()

    def linked_lines(
        self, builds: BuildManager, harness: str, places: Collection[Place]
    ) -> LinkedLines | None:
        """Those of some files, in the head's build. None if that cannot be told."""
        return None

    # Inputs that a model writes

    prompt_notes = ""
    """What makes the sanitizers fire."""

    def harness_notes(self, browser: Browser, harness: str, source: str, room: int) -> list[str]:
        """What a model needs beside the harness's `source` to lay out an input."""
        return []

    def fill_coverage(self, file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
        """How often each line ran, with the gaps filled that the engine's coverage leaves."""
        return counts

    # Proving a discovery

    def is_sampled(self, string: str, reports: Iterable[Crash]) -> bool:
        """Whether a listed sanitizer string is one that may fire only by chance."""
        return False

    def is_certain(self, workspace: Workspace, harness: str, data: bytes, string: str) -> bool:
        """Whether an input makes such a string fire on any machine."""
        return True

    # Patching

    ordered_templates = False
    """Whether each template is cruder than the last, so that none is tried after a fair one."""

    def root_cause_patches(
        self, bug: Bug, builds: BuildManager, examples: Examples
    ) -> Iterator[Patch]:
        """Candidate patches that come from experiments on the running program, best first."""
        return iter(())

    def type_checker(self, builds: BuildManager) -> Callable[[Patch], str]:
        """Gives a patch's first compiler error, or nothing, for less than the cost of a build."""
        return lambda _: ""

    def result_comparer(
        self, bug: Bug, builds: BuildManager, examples: Examples
    ) -> Callable[[Patch], Differences]:
        """Compares what the project's callers get from valid inputs, with and without a patch."""
        return lambda _: Differences()

    def values_at(self, bug: Bug, builds: BuildManager, watch: Watch) -> list[Values]:
        """Some passes of a line, in order, with the first and the last. Raises `NoValues`."""
        raise NoValues(f"this platform ({self.name}) has no probes")

    def templates(self, bug: Bug, builds: BuildManager) -> Iterator[Patch]:
        """Candidate patches that need no model, best first."""
        return iter(())

    def patch_objections(self, files: Sequence[Revised]) -> Iterable[str]:
        """The reasons to refuse a change to files of its languages. Each starts with "it"."""
        return ()

    def neighbours(self, reproducer: Reproducer) -> Iterable[bytes]:
        """Inputs near a PoV, beside those that any PoV has, with which to test a patch."""
        return ()
