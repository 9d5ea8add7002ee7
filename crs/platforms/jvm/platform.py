"""The JVM platform."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from crs.build.manager import BuildManager
from crs.build.toolchain import Toolchain
from crs.challenge.code_browser import Browser
from crs.code.source_file import SourceFile
from crs.domain import Patch, Reproducer, Strategy
from crs.llm.prompt_parts import file_start
from crs.platforms.jvm import commit_risks, patch_rules, reports
from crs.platforms.jvm.detector_triggers import TRIGGERS, respelled
from crs.platforms.jvm.engine import Jazzer
from crs.platforms.jvm.harness_classes import FUZZ_TEST, classes_of
from crs.platforms.jvm.javac.rebuild import recompile
from crs.platforms.jvm.language import JAVA
from crs.platforms.jvm.templates.candidates import candidates
from crs.platforms.native.platform import PLATFORM as NATIVE
from crs.platforms.platform import Platform
from crs.platforms.templating.bug import Bug
from crs.sandbox.host_checks import Check, in_sandbox

_HERE = Path(__file__).parent
_TRIGGERS_SHOWN = 3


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
    strategies = (Strategy.EDITS, Strategy.COMPARES, Strategy.EDITS)
    ordered_templates = True
    patch_objections = staticmethod(patch_rules.objections)
    commit_risks = staticmethod(commit_risks.risks)
    prompt_notes = (_HERE / "prompt.md").read_text() + "".join(
        f"- {sink}: {', '.join(map(repr, values[:_TRIGGERS_SHOWN]))}\n"
        for sink, values in TRIGGERS.items()
    )

    def host_checks(self) -> list[Check]:
        """A runtime is not enough: Jazzer attaches to its own JVM, and harnesses are compiled."""
        jdk = in_sandbox("javac", "default-jdk-headless", "compiles the harnesses")
        maven = in_sandbox("mvn", "maven", "drives most builds", required=False)
        return [jdk.replace(name="JDK"), maven.replace(name="Maven")]

    def harness_notes(self, browser: Browser, harness: str, source: str, room: int) -> list[str]:
        """The class that the harness only wraps, if any, and how its provider cuts an input up."""
        notes = []
        if (classes := classes_of(browser.challenge, harness)).wrapper:
            names = (f"{name.replace('.', '/')}.java" for name in classes.candidates[:-1])
            paths = [path for name in names for path in browser.resolve(name)]
            notes += [file_start(path, browser.file(path), room) for path in paths[:1]]
        if f"@{FUZZ_TEST}" in source:
            notes.append(f"The harness is the @{FUZZ_TEST} whose name ends {classes.harness.name}.")
        if any("FuzzedDataProvider" in each for each in (source, *notes)):
            notes.append((_HERE / "prompt_provider.md").read_text())
        return notes

    def fill_coverage(self, file: SourceFile, counts: dict[int, int]) -> dict[int, int]:
        """A class gets its counters as it loads, so a method with none has never run."""
        bodies = (range(function.first, function.last + 1) for function in file.functions)
        idle = (line for body in bodies if not any(n in counts for n in body) for line in body)
        return {line: 0 for line in idle if file.has_code(line)} | counts

    def templates(self, bug: Bug, builds: BuildManager) -> Iterator[Patch]:
        """A crash with no Java frame is in a native library."""
        in_java = any(JAVA.claims(frame.file) for frame in bug.reproducers[0].crash.stack)
        return candidates(bug) if in_java else NATIVE.templates(bug, builds)

    def neighbours(self, reproducer: Reproducer) -> Iterable[bytes]:
        return respelled(reproducer.data) if reproducer.crash.tool == reports.DETECTOR else ()


PLATFORM = Jvm()
