"""Makes a challenge of a repository. The folder appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from crs.config import Settings
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.sandbox.host_checks import Check
from crs.scaffold.init.challenge_writer import ChallengeWriter
from crs.scaffold.init.context import InitContext, InitOptions
from crs.scaffold.init.fuzz_tests import FuzzTest, find_fuzz_tests
from crs.scaffold.init.harnesses import HarnessSource, find_harnesses
from crs.scaffold.init.java_harnesses import folder_harnesses
from crs.scaffold.init.java_project import make_java
from crs.scaffold.init.java_systems import MAIN_FILES, is_java_project
from crs.scaffold.init.native import make_native
from crs.scaffold.init.ossfuzz_build import make_from_build_sh
from crs.scaffold.init.ossfuzz_folder import OssFuzzFolder, read_folder
from crs.scaffold.init.repository import Repository, plain_name
from crs.store import safe_fs

_OUR_FOLDERS = ("harnesses", "oss-fuzz", "seeds", "jazzer")


def default_destination(repository: Path) -> Path:
    """Beside the repository, since the current folder is often the repository itself."""
    root = repository.resolve()
    return root.parent / f"{root.name}-crs"


def make_challenge(
    options: InitOptions, settings: Settings, tell: Callable[[Check], object]
) -> dict[str, bytes]:
    """Returns the files of any harnesses that it wrote, by where they would be committed."""
    destination = options.destination.resolve()
    _check_destination(options, destination)
    with tempfile.TemporaryDirectory(prefix="crs-init-") as folder:
        scratch = Path(folder)
        repository = Repository(options.repository, scratch)
        base = repository.fork_point(options.base) if options.base is not None else None
        project = read_folder(options.oss_fuzz, repository.path) if options.oss_fuzz else None
        name = project.source if project else plain_name(repository.path.resolve().name)
        writer = ChallengeWriter(
            scratch / "challenge",
            f"{name}-source" if name in _OUR_FOLDERS else name,
            undefined=options.undefined and (not project or project.undefined),
        )
        context = InitContext(options, repository, writer, scratch / "builds", settings, tell)
        _copy_sources(context, base)
        _add_harnesses(context, project)
        _publish(writer.root, destination)
    return context.generated


def _check_destination(options: InitOptions, destination: Path) -> None:
    if destination.is_relative_to(options.repository.resolve()):
        raise BadInput(
            f"{options.destination} is inside the repository, which is never changed; "
            "give a folder outside it as DEST"
        )
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise BadInput(
            f"{options.destination} exists and is not an empty folder; remove it, or give "
            "another as DEST"
        )


def complete_clone(
    repository: Repository, clone: Path, base: str | None, tell: Callable[[Check], object]
) -> None:
    """Give a clone its submodules, and tell the user what it holds and lacks."""
    since = f", for the commits after {base[:10]}" if base else ""
    tell(Check(name="source", ok=True, detail=f"{clone.name} at {repository.head[:10]}{since}"))
    for warning in (*repository.warnings(), *repository.copy_submodules(clone)):
        tell(Check(name="source", ok=False, required=False, detail=warning))


def _copy_sources(context: InitContext, base: str | None) -> None:
    repository, writer = context.repository, context.writer
    repository.clone(writer.source, base)
    complete_clone(repository, writer.source, base, context.tell)
    for extra in context.options.extras:
        copy = writer.root / "src" / extra.resolve().name
        if not extra.exists():
            raise BadInput(f"--with: {extra} does not exist")
        if copy.exists() or copy.name in _OUR_FOLDERS:
            raise BadInput(f"--with: the name {copy.name} is taken in the challenge's src/")
        safe_fs.copy(extra.resolve(), copy)


def _add_harnesses(context: InitContext, project: OssFuzzFolder | None) -> None:
    """Given no harnesses, each language's step writes its own."""
    options, repository = context.options, context.repository
    harnesses, tests = ([], []) if options.generate else _own_harnesses(context, project)
    java = [harness for harness in harnesses if JAVA.claims(harness.path)]
    native = [harness for harness in harnesses if harness not in java]
    if project and project.language == "jvm":
        offered = [] if options.generate else [*folder_harnesses(project), *java]
        if not (chosen := _chosen(offered, options)) and options.harnesses and not tests:
            raise BadInput(f"--harness: no Java harness is called {options.harnesses[0]}")
        make_java(context, chosen, tests, project)
    elif project and not options.generate:
        make_from_build_sh(context, project, native)
    elif options.system in MAIN_FILES or ((java or tests) and not native):
        make_java(context, java, tests, None)
    elif not (native or options.system) and is_java_project(repository):
        make_java(context, [], [], None)
    else:
        if java or tests:
            context.warn(
                "harnesses",
                "those in Java are left out; to have them instead: --system maven or gradle",
            )
        make_native(context, native)


def _own_harnesses(
    context: InitContext, project: OssFuzzFolder | None
) -> tuple[list[HarnessSource], list[FuzzTest]]:
    """The repository's harnesses and JUnit fuzz tests: all, or those that `--harness` names."""
    repository, words = context.repository, context.options.harnesses
    tests = find_fuzz_tests(repository)
    if words:
        tests = [test for test in tests if any(test.is_called(w, repository) for w in words)]
    if project or not words:
        return find_harnesses(repository), tests
    others = [word for word in words if not any(t.is_called(word, repository) for t in tests)]
    return (find_harnesses(repository, others) if others else []), tests


def _chosen(harnesses: Sequence[HarnessSource], options: InitOptions) -> list[HarnessSource]:
    names = {Path(word).stem for word in options.harnesses}
    return list({h.name: h for h in harnesses if h.name in names or not names}.values())


def _publish(root: Path, destination: Path) -> None:
    """The scratch folder may be on another disk, so a copy beside the destination is renamed."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".crs-init-", dir=destination.parent) as beside:
        safe_fs.copy(root, Path(beside, "challenge"))
        if not destination.exists():
            Path(beside, "challenge").rename(destination)
            return
        # An empty folder is kept, since a shell may stand in it. project.yaml comes last.
        for entry in sorted(Path(beside, "challenge").iterdir(), key=lambda p: p.suffix == ".yaml"):
            shutil.move(entry, destination)
