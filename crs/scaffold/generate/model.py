"""Harnesses that a model writes for the functions that the others miss, under the same trial."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, without_comments
from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Unavailable
from crs.llm.prompt_parts import section
from crs.llm.tool_loop import Conversation, Tool, converse
from crs.scaffold.generate.catalog import Catalog
from crs.scaffold.generate.harness import Harness
from crs.scaffold.generate.library import Library
from crs.scaffold.generate.misuse import fault_of
from crs.scaffold.generate.project import Project
from crs.scaffold.generate.search import THOROUGH, Tried, adds_enough, covered_by
from crs.scaffold.generate.trial import Trials
from crs.store.records import Store

BUDGET_SHARE = 0.1

_SYSTEM = Path(__file__).with_suffix(".md").read_text()
_TURNS, _MOST_TRIALS, _MOST_KEPT = 8, 12, 3
_LINES_READ = 300
_ENDS_ITSELF = re.compile(r"\b(assert|abort|_?exit|_Exit|__builtin_trap)\s*\(")


class Submit(BaseModel):
    """Build a harness, fuzz it briefly, and keep it if it is sound and covers new code."""

    function: str = Field(description="The public function that it is mainly for.")
    code: str = Field(description='The whole source file. C++ if it has `extern "C"`, else C.')


class Read(BaseModel):
    """Read a file of the project, from a line on."""

    path: str
    line: int = 1


@dataclass
class ModelResult:
    """`cost` is in USD. `problem` says why the model stopped early, if it did."""

    harnesses: list[Harness] = field(default_factory=list)
    cost: float = 0
    problem: str = ""


class ModelWriter:
    """One conversation, which may spend `BUDGET_SHARE` of the budget."""

    def __init__(
        self, project: Project, library: Library, trials: Trials, kept: Sequence[Tried]
    ) -> None:
        self._project = project
        self._library = library
        self._trials = trials
        self._kept = kept
        self._covered = covered_by(kept)
        reached = {name for each in kept for name in each.seen.returned}
        self._missed = {
            function: catalog
            for catalog in (Catalog(api, library.usage) for api in library.apis)
            for function in dict.fromkeys([*catalog.entries(), *catalog.api.functions])
            if function.name not in reached
        }
        self._result = ModelResult()
        self._tried = 0

    def write(self, settings: ModelSettings) -> ModelResult:
        if not self._missed:
            return self._result
        share = {"llm_budget": settings.llm_budget * BUDGET_SHARE, "llm_patch_share": 0}
        with (
            tempfile.TemporaryDirectory(prefix="crs-model-") as folder,
            closing(Store.in_folder(Path(folder))) as store,
        ):
            client = LlmClient(settings.model_copy(update=share), store)
            conversation = Conversation(client, LlmJob.POV, "harnesses")
            tools: list[Tool[Any]] = [
                Tool("read", Read, self._read),
                Tool("submit", Submit, self._submit),
            ]
            try:
                opening = self._opening(conversation.room)
                refusal = converse(conversation, _SYSTEM, opening, tools, _TURNS, self._is_done)
                self._result.problem = refusal or ""
            except Unavailable as why:
                self._result.problem = str(why)
            with store.read() as records:
                self._result.cost = sum(records.llm_calls.costs(in_flight=True).values())
        return self._result

    def _is_done(self) -> bool:
        return len(self._result.harnesses) >= _MOST_KEPT or self._tried >= _MOST_TRIALS

    def _opening(self, room: int) -> str:
        missed = (
            f"<code>{f.result.spelling} {f.signature}; // in {catalog.api.includes[f.header]}."
            f" {f.comment[:400]}</code>"
            for f, catalog in self._missed.items()
        )
        present = (f"<code>\n{each.harness.source}</code>" for each in self._kept)
        sources = (p for p in sorted(self._project.sizes) if p.endswith((".c", ".cc", ".cpp")))
        files = [*self._library.headers, *filter(self._project.is_aside, sources)]
        return (
            section("Functions that no harness reaches", missed, room * 5 // 8)
            + section("The present harnesses", present, room // 4)
            + section("Headers, tests and examples", files, room // 16)
        )

    def _read(self, asked: Read) -> str:
        if asked.path not in self._project.paths:
            return "There is no such file."
        lines = decode(self._project.read(asked.path)).splitlines()
        return "\n".join(lines[max(asked.line, 1) - 1 :][:_LINES_READ]) or "The file has ended."

    def _submit(self, asked: Submit) -> str:
        named = (f for f in self._missed if asked.function in (f.name, f.title))
        if not (function := next(named, None)):
            return "Not kept: `function` must be one of those that no harness reaches."
        code = without_comments(asked.code)
        if LIBFUZZER_ENTRY not in code or _ENDS_ITSELF.search(code):
            return f"Not kept: it must define {LIBFUZZER_ENTRY}, and not assert, abort or exit."
        name = self._missed[function].harness_name(function)
        if any(h.name == name for h in (*self._result.harnesses, *(k.harness for k in self._kept))):
            return "Not kept: that function has a harness now."
        self._tried += 1
        is_cpp = 'extern "C"' in code and "__cplusplus" not in code
        harness = Harness.from_source(name, asked.code.strip() + "\n", function.name, cpp=is_cpp)
        (seen,) = self._trials.run([harness], THOROUGH)
        if fault := fault_of(harness, seen):
            report = "".join(f"\n{crash.text[:1500]}" for crash in seen.crashes[:1])
            return f"Not kept: it {fault.reason}.{report}"
        if not adds_enough(seen.edges, self._covered):
            return "Not kept: it covers too little that the others do not."
        self._covered |= seen.edges
        self._result.harnesses.append(harness)
        return "Kept."
