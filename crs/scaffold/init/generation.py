"""Generates harnesses for a project that has just been built in the trial workspace."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from crs.build.project_tests.results import listed
from crs.code.file_roles import suggests_scaffolding
from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.text import decode, encode
from crs.errors import BadInput
from crs.process import Completed
from crs.scaffold.generate.clang import Clang
from crs.scaffold.generate.harness import Harness
from crs.scaffold.generate.library import Library, read_library
from crs.scaffold.generate.misuse import fault_of
from crs.scaffold.generate.project import FOLDER, DoesNotLink
from crs.scaffold.generate.search import THOROUGH, Search, Tried
from crs.scaffold.generate.trial import Observation, Trials
from crs.scaffold.init.built_project import TREE
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.harnesses import UNITS, HarnessSource, is_vendored
from crs.scaffold.init.linking import Linker, LinkFailed
from crs.scaffold.init.trial_workspace import TrialWorkspace

INSTRUMENTED = dict.fromkeys(
    ("CP_HARNESS_EXTRA_CFLAGS", "CP_HARNESS_EXTRA_CXXFLAGS"), "-fsanitize=fuzzer-no-link"
)
"""The variables with which the project must have been built."""

_ASIDE = re.compile(r"(?i)(^|/)(docs?|examples?|samples?|demos?|bench\w*|contrib|CMakeFiles)/")
_FOR_THE_LINKER = ("-l", "-L", "-Wl,")
_MOST_REASONS = 4


class NothingKept(Exception):
    """Harnesses were tried and all failed, so another build of the project would not help."""


def generate(context: InitContext, trial: TrialWorkspace, linker: Linker) -> list[HarnessSource]:
    """If none can be kept, it raises `NothingKept`, or `BadInput` if none could even be tried."""
    project = _Project(context, trial, linker)
    clang = Clang(project)
    library = read_library(project, clang)
    trials = Trials(project, clang, _is_misuse)
    earlier = _still_building(trials, context.options.earlier)
    search = Search(library, trials, earlier)
    sound = [*earlier, *search.run()]
    harnesses, asked = [each.harness for each in sound], False
    # A model is asked once, or a repository would cost money at each change of a header.
    models = context.options.models
    if models and (asked := models.enabled and not earlier):
        # Its libraries take long to load.
        from crs.scaffold.generate.model import ModelWriter

        result = ModelWriter(project, library, trials, sound).write(models)
        harnesses += result.harnesses
        context.options.on_spend(result.cost)
        told = f"{len(result.harnesses)} of its harnesses kept, for USD {result.cost:.2f}"
        if result.problem:
            context.warn("model", f"{told}; it stopped early: {result.problem}")
        else:
            context.say("model", told)
    if not harnesses:
        raise (NothingKept if trials.count or asked else BadInput)(
            f"no harness could be generated: {_why_none(library, search)}\n"
            f"Write one that defines {LIBFUZZER_ENTRY}, and commit it or name it: --harness FILE"
        )
    context.say("generated", f"{len(harnesses)} kept, after {trials.count} trials")
    return [HarnessSource(h.name, h.path, files={h.path: encode(h.source)}) for h in harnesses]


def _still_building(trials: Trials, files: Mapping[str, bytes]) -> list[Tried]:
    """They stay as they are, so that their findings can be replayed. A crash is now a finding."""
    found = []
    for path, data in sorted(files.items()):
        harness = Harness.from_source(Path(path).stem, decode(data), cpp=not path.endswith(".c"))
        (seen,) = trials.run([harness], THOROUGH)
        found += [] if seen.build_error else [Tried(harness, seen)]
    return found


def _is_misuse(harness: Harness, seen: Observation) -> bool:
    return bool((fault := fault_of(harness, seen)) and fault.is_final)


def _why_none(library: Library, search: Search) -> str:
    if not library.headers:
        return "the repository has no C or C++ header outside its tests and examples."
    if not search.rejected:
        return (
            f"no function that {listed(library.headers, 3)} declares takes a buffer, a string or "
            "a file along with arguments that can be made up safely."
        )
    by_reason = defaultdict(list)
    for function, reason in search.rejected.items():
        by_reason[reason].append(function.title)
    lines = (f"\n  one for {listed(names, 2)} {reason}" for reason, names in by_reason.items())
    return "each failed its trial." + "".join(list(lines)[:_MOST_REASONS])


class _Project:
    """The built copy, as `crs.scaffold.generate.project.Project` describes it."""

    def __init__(self, context: InitContext, trial: TrialWorkspace, linker: Linker) -> None:
        self.sizes: Mapping[str, int] = context.repository.sizes
        self.paths: Collection[str] = linker.tree.paths
        self.folder: Path = trial.exchange_folder(FOLDER)
        committed = [path for path in self.sizes if path.endswith(UNITS)]
        tree = linker.tree
        built = [p for p in tree.own_units if p in tree.in_libraries or not self.is_aside(p)]
        self.units: Sequence[str] = built or [p for p in committed if not self.is_aside(p)]
        self._trial = trial
        self._linker = linker
        self._given = [
            flag
            for flag in context.options.flags
            if not (flag.startswith(_FOR_THE_LINKER) or flag.endswith((*UNITS, ".a", ".so")))
        ]
        self._needed: tuple[str, ...] = ()

    def read(self, path: str) -> bytes:
        return self._linker.tree.read(path)

    def is_aside(self, path: str) -> bool:
        return suggests_scaffolding(path) or is_vendored(path) or bool(_ASIDE.search(path))

    def reached(self, path: str) -> Sequence[str]:
        return self._linker.tree.follow([path])[1][1:]

    def flags(self, path: str, text: bytes) -> list[str]:
        tree = self._linker.tree
        folders = tree.follow([path], {path: text})[0]
        # As `compile_unit` in steps.sh has them.
        after = [f"-idirafter{folder}" for folder in tree.include_folders if folder not in folders]
        return [*(f"-I{folder}" for folder in folders), *tree.defines(path), *self._given, *after]

    def run(self, argv: Sequence[str], seconds: float) -> Completed:
        return self._trial.run(["env", f"--chdir=/{TREE}", *argv], seconds)

    def link(self, name: str, files: Mapping[str, bytes], flags: Sequence[str]) -> str:
        path, *helpers = files
        source = HarnessSource(name, path, (*helpers, *flags, *self._needed), files=files)
        try:
            line = self._linker.solve(source)
        except LinkFailed as problem:
            raise DoesNotLink(str(problem), problem.missing) from None
        finally:
            self._linker.forget(source)
        # Finding a library or a source file again would cost a link each.
        self._needed = tuple(
            arg for arg in line.args if arg not in files and arg.startswith(("-l", "--all"))
        ) + tuple(arg for arg in line.args if arg not in files and arg.endswith(UNITS))
        return f"/out/{name}"
