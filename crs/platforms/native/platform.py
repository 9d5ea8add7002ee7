"""The native platform."""

from pathlib import Path

from crs.challenge.code_browser import Browser
from crs.domain import Strategy
from crs.platforms.native import patch_rules
from crs.platforms.native.clang.type_check import type_checker
from crs.platforms.native.engine import LibFuzzer
from crs.platforms.native.host_checks import host_checks
from crs.platforms.native.languages import CPP, C
from crs.platforms.native.line_values import values_at
from crs.platforms.native.reach.linked_lines import linked_lines
from crs.platforms.native.root_cause.results import ResultComparer
from crs.platforms.native.root_cause.search import root_cause_patches
from crs.platforms.native.templates.candidates import candidates
from crs.platforms.native.toolchain import NativeToolchain
from crs.platforms.platform import Platform

_HERE = Path(__file__).parent


class Native(Platform):
    """C and C++ programs with libFuzzer harnesses."""

    name = "C and C++"
    project_languages = ("c", "c++")
    languages = (CPP, C)
    engine = LibFuzzer()
    strategies = (
        *(Strategy.EDITS, Strategy.HUGE_EDITS, Strategy.PLAIN),
        *(Strategy.LONG_EDITS, Strategy.COMPARES),
    )
    toolchain = NativeToolchain
    host_checks = staticmethod(host_checks)
    linked_lines = staticmethod(linked_lines)
    root_cause_patches = staticmethod(root_cause_patches)
    type_checker = staticmethod(type_checker)
    result_comparer = staticmethod(ResultComparer)
    values_at = staticmethod(values_at)
    templates = staticmethod(candidates)
    patch_objections = staticmethod(patch_rules.objections)
    prompt_notes = (_HERE / "prompt.md").read_text()

    def harness_notes(self, browser: Browser, harness: str, source: str, room: int) -> list[str]:
        return [(_HERE / "prompt_provider.md").read_text()] * ("FuzzedDataProvider" in source)


PLATFORM = Native()
