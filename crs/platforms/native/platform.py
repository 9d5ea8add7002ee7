"""The native platform."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from crs.challenge.browser import Browser
from crs.model import Patch
from crs.platforms.native import patch_rules
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.host_checks import host_checks
from crs.platforms.native.languages import CPP, C
from crs.platforms.native.templates.candidates import candidates
from crs.platforms.native.toolchain import NativeToolchain
from crs.platforms.patch_rules import Revised
from crs.platforms.platform import Platform
from crs.platforms.templating.bug import Bug
from crs.sandbox.host_checks import Check

_HERE = Path(__file__).parent


class Native(Platform):
    """C and C++ programs with libFuzzer harnesses."""

    name = "C and C++"
    project_languages = ("c", "c++")
    languages = (CPP, C)
    engine = LibFuzzer()
    toolchain = NativeToolchain

    def host_checks(self) -> list[Check]:
        return host_checks()

    def prompt_notes(self) -> str:
        return (_HERE / "prompt.md").read_text()

    def harness_notes(self, browser: Browser, harness: str, source: str, room: int) -> list[str]:
        return [(_HERE / "prompt_provider.md").read_text()] * ("FuzzedDataProvider" in source)

    def templates(self, bug: Bug) -> Iterator[Patch]:
        return candidates(bug)

    def patch_objections(self, files: Sequence[Revised]) -> Iterator[str]:
        return patch_rules.objections(files)


PLATFORM = Native()
