"""The JVM platform."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crs.build.toolchain import Toolchain
from crs.challenge.browser import Browser
from crs.code.source_file import Function, SourceFile
from crs.llm.prompt_parts import file_start
from crs.model import Patch, Reproducer
from crs.platforms.jvm import commit_risks, patch_rules, reports
from crs.platforms.jvm.detector_triggers import SENTINELS
from crs.platforms.jvm.engine import Jazzer
from crs.platforms.jvm.harness_classes import layout_of
from crs.platforms.jvm.host_checks import host_checks
from crs.platforms.jvm.javac.rebuild import recompile
from crs.platforms.jvm.language import JAVA
from crs.platforms.jvm.sentinel_variants import respelled
from crs.platforms.jvm.templates.candidates import candidates
from crs.platforms.native.platform import PLATFORM as NATIVE
from crs.platforms.patch_rules import Revised
from crs.platforms.platform import Platform
from crs.platforms.templating.bug import Bug
from crs.sandbox.host_checks import Check

_HERE = Path(__file__).parent
_SENTINELS_SHOWN = 3


class JvmToolchain(Toolchain):
    """Jazzer instruments classes as it loads them, so one build serves every variant."""

    junit_reports = True
    parsers = reports.PARSERS
    # A plain exception is how a patched library turns an input down.
    tolerated_tools = (*Toolchain.tolerated_tools, reports.UNCAUGHT)


class Jvm(Platform):
    """Java projects with Jazzer harnesses."""

    name = "Java"
    project_languages = ("java",)
    languages = (JAVA,)
    engine = Jazzer()
    toolchain = JvmToolchain
    recompile = staticmethod(recompile)
    heavy_runtime = True
    ordered_templates = True

    def host_checks(self) -> list[Check]:
        return host_checks()

    def commit_risks(
        self,
        file: SourceFile,
        lines: range,
        functions: Sequence[Function],
        added: Sequence[str],
        removed: Sequence[str],
    ) -> Iterator[tuple[str, float, str]]:
        for kind, code in commit_risks.risks(file, lines, functions, added, removed):
            yield kind, commit_risks.WEIGHTS[kind], code

    def prompt_notes(self) -> str:
        rows = (
            f"- {sink}: {', '.join(map(repr, values[:_SENTINELS_SHOWN]))}\n"
            for sink, values in SENTINELS.items()
        )
        return (_HERE / "prompt.md").read_text() + "".join(rows)

    def harness_notes(self, browser: Browser, harness: str, source: str, room: int) -> list[str]:
        """The class that the harness only wraps, if any, and how its provider cuts an input up."""
        notes = []
        if (layout := layout_of(browser.challenge, harness)).wrapper:
            names = (f"{name.replace('.', '/')}.java" for name in layout.targets[:-1])
            paths = [path for name in names for path in browser.resolve(name)]
            notes += [file_start(path, browser.file(path), room) for path in paths[:1]]
        if any("FuzzedDataProvider" in each for each in (source, *notes)):
            notes.append((_HERE / "prompt_provider.md").read_text())
        return notes

    def fill_coverage(self, file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
        """A class gets its counters as it loads, so a method with none has never run."""
        bodies = (range(function.first, function.last + 1) for function in file.functions)
        idle = (line for body in bodies if not any(n in counts for n in body) for line in body)
        return {line: 0 for line in idle if file.has_code(line)} | counts

    def templates(self, bug: Bug) -> Iterator[Patch]:
        """A crash with no Java frame is in a native library."""
        in_java = any(JAVA.claims(frame.file) for frame in bug.reproducers[0].crash.stack)
        return candidates(bug) if in_java else NATIVE.templates(bug)

    def patch_objections(self, files: Sequence[Revised]) -> Iterator[str]:
        return patch_rules.objections(files)

    def neighbours(self, reproducer: Reproducer) -> Iterable[bytes]:
        return respelled(reproducer.data) if reproducer.crash.tool == reports.DETECTOR else ()


PLATFORM = Jvm()
