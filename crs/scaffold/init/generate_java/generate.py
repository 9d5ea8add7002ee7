"""Chooses the calls that get a harness, and the place where each would be committed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from crs.code.file_roles import is_test
from crs.code.text import encode
from crs.platforms.jvm.harness_classes import package_of
from crs.platforms.jvm.language import JAVA
from crs.scaffold.init.context import InitContext
from crs.scaffold.init.generate_java.source import class_name, harness_source, is_refusal
from crs.scaffold.init.generate_java.survey import Call, api_files, survey
from crs.scaffold.init.generate_java.trial import Trial, try_call
from crs.scaffold.init.harnesses import HarnessSource
from crs.scaffold.init.java_harnesses import JavaHarness
from crs.scaffold.init.java_tests import try_java_tests
from crs.scaffold.init.repository import Repository
from crs.scaffold.init.trial_workspace import TrialWorkspace
from crs.scaffold.java import FAULT_TYPES
from crs.store import safe_fs

_MOST_HARNESSES = 4
_MOST_TRIALS = 8
# Of the code that a call may run, the share that no earlier harness may run.
_NEW_SHARE = 0.3
_FEWEST_EDGES = 10
_FEWEST_INPUTS = 4
_FAULTS = {f"{{{name}}}" for name in FAULT_TYPES}
_APART = "src/fuzz/java"
"""A folder that neither Maven nor Gradle compiles unless it is told to."""


def generate_harnesses(
    context: InitContext,
    trial: TrialWorkspace,
    libraries: Sequence[str],
    works: Callable[[JavaHarness], bool],
) -> list[JavaHarness]:
    """The trial has built the project, and has run its tests."""
    repository = context.repository
    api = api_files(repository)
    listed = survey(context, trial, libraries, api)
    earlier = list(filter(works, _earlier(context, listed)))
    calls = list(_chosen(context, trial, libraries, listed, earlier))
    modules = [_module(api[call.outer]) for call in calls]
    roots = [_test_root(repository, module) or module + _APART for module in modules]
    harnesses = list(map(_harness, calls, roots))
    # Only `crs harness` writes them into the repository.
    if context.options.generate and harnesses and not _tests_pass(context, trial, harnesses):
        context.warn("harnesses", f"they go into {_APART}, since among the tests they fail those")
        harnesses = list(map(_harness, calls, (module + _APART for module in modules)))
    return [*earlier, *filter(works, harnesses)]


def _earlier(context: InitContext, calls: Sequence[Call]) -> list[JavaHarness]:
    """Those of an earlier commit stay with no new trial, since findings and corpora are theirs."""
    harnesses = []
    for path, data in context.options.earlier.items():
        if not JAVA.claims(path):
            continue
        name = PurePosixPath(path).stem
        namesakes = [call for call in calls if class_name(call) == name]
        call = next((each for each in namesakes if encode(each.title) in data), None)
        if namesakes and not call:
            continue  # Its signature has changed, so its name is left to a new harness.
        # What the library documents or throws may have changed.
        files = {path: encode(harness_source(call)) if call else data}
        seeds = call.seeds if call else ()
        harnesses.append(JavaHarness(HarnessSource(name, path), path, files, seeds))
    return harnesses


def _chosen(
    context: InitContext,
    trial: TrialWorkspace,
    libraries: Sequence[str],
    calls: Sequence[Call],
    earlier: Sequence[JavaHarness],
) -> Iterator[Call]:
    names = {harness.name for harness in earlier}
    covered = {method for call in calls if class_name(call) in names for method in call.reach}
    trials = 0
    for call in calls:
        new = sum(size for method, size in call.reach.items() if method not in covered)
        if class_name(call) in names or new < _NEW_SHARE * sum(call.reach.values()):
            continue
        if trials == _MOST_TRIALS or len(names) >= _MOST_HARNESSES:
            return
        trials += 1
        seen = try_call(trial, call, libraries)
        if objection := _objection(call, seen):
            context.say("generate", f"{call.title} gets no harness: {objection}")
            continue
        # The JDK's own parsers refuse inputs on the library's behalf.
        call.refusals |= {
            each
            for each in seen.thrown
            if each[0].startswith("{java.") and "{java.lang.RuntimeException}" in each
            if each[0] not in _FAULTS
        }
        covered.update(call.reach)
        names.add(class_name(call))
        context.say("generate", f"{call.title} covered {seen.edges} edges in a short trial")
        yield call


def _objection(call: Call, seen: Trial) -> str:
    if not seen.compiled:
        return "the call does not compile"
    faults = [t for t in seen.thrown if t[0] in _FAULTS and not is_refusal(t, call.refusals)]
    if faults and not (seen.accepted or call.bare):
        return "it succeeds on no input and faults on some, so it may need more set-up"
    if seen.edges < _FEWEST_EDGES or seen.inputs < _FEWEST_INPUTS:
        return "what it runs hardly depends on its input"
    return ""


def _module(path: str) -> str:
    """The folder that has a file's src/, with its slash."""
    before, found, _ = f"/{path}".partition("/src/")
    return f"{before}/"[1:] if found else ""


def _test_root(repository: Repository, module: str) -> str | None:
    """Where the packages of a module's tests start. Gradle fails on a root that has no test."""
    for path in sorted(repository.sizes):
        if JAVA.claims(path) and is_test(path) and path.startswith(f"{module}src/test/"):
            package = package_of(repository.text(path)).replace(".", "/")
            if "/resources/" not in path and (folder := path.rpartition("/")[0]).endswith(package):
                return folder.removesuffix(package).rstrip("/")
    return None


def _harness(call: Call, root: str) -> JavaHarness:
    name = class_name(call)
    path = str(PurePosixPath(root, *call.package.split("."), f"{name}.java"))
    files = {path: encode(harness_source(call))}
    return JavaHarness(HarnessSource(name, path), path, files, call.seeds)


def _tests_pass(
    context: InitContext, trial: TrialWorkspace, harnesses: Sequence[JavaHarness]
) -> bool:
    """With the harnesses in the source, where a check of style or licences may object to them."""
    files: Mapping[str, bytes] = {
        f"src/{context.writer.name}/{path}": data
        for harness in harnesses
        for path, data in harness.files.items()
        if path not in context.repository.sizes
    }
    before = try_java_tests(trial)
    for path, data in files.items():
        (file := safe_fs.inside(trial.root, path)).parent.mkdir(parents=True, exist_ok=True)
        safe_fs.replace_file(file, data)
    after = try_java_tests(trial)
    for path in files:
        safe_fs.remove(safe_fs.inside(trial.root, path))
    return after.usable and set(after.failed) <= set(before.failed)
