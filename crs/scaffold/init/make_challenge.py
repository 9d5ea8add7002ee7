"""From a repository to a challenge. The folder appears whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.config import Settings
from crs.errors import BadInput
from crs.platforms.jvm.language import JAVA
from crs.sandbox.host_checks import Check
from crs.scaffold.init.challenge_writer import Draft
from crs.scaffold.init.context import InitContext, InitOptions
from crs.scaffold.init.harnesses import Harness, find_harnesses
from crs.scaffold.init.maven import folder_harnesses, make_maven
from crs.scaffold.init.native import make_native
from crs.scaffold.init.ossfuzz_build import make_scripted
from crs.scaffold.init.ossfuzz_folder import OssFuzz, read_folder
from crs.scaffold.init.repository import Repository, plain_name
from crs.store import trees

_OUR_FOLDERS = ("harnesses", "oss-fuzz", "seeds", "jazzer")


def default_destination(repository: Path) -> Path:
    """Beside the repository, since the current folder is often the repository itself."""
    root = repository.resolve()
    return root.parent / f"{root.name}-crs"


def make_challenge(
    request: InitOptions, settings: Settings, tell: Callable[[Check], object]
) -> None:
    destination = request.destination.resolve()
    _check_destination(request, destination)
    with tempfile.TemporaryDirectory(prefix="crs-init-") as folder:
        scratch = Path(folder)
        repository = Repository(request.repository, scratch)
        base = repository.fork_point(request.base) if request.base is not None else None
        project = read_folder(request.oss_fuzz, repository.path) if request.oss_fuzz else None
        name = project.source if project else plain_name(repository.path.resolve().name)
        draft = Draft(
            scratch / "challenge",
            f"{name}-source" if name in _OUR_FOLDERS else name,
            undefined=request.undefined and (not project or project.undefined),
        )
        job = InitContext(request, repository, draft, scratch / "lab", settings, tell)
        _gather(job, base)
        _fill(job, project)
        _publish(draft.root, destination)


def _check_destination(request: InitOptions, destination: Path) -> None:
    if destination.is_relative_to(request.repository.resolve()):
        raise BadInput(
            f"{request.destination} is inside the repository, which is never changed; "
            "give a folder outside it as DEST"
        )
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise BadInput(
            f"{request.destination} exists and is not an empty folder; remove it, or give "
            "another as DEST"
        )


def _gather(job: InitContext, base: str | None) -> None:
    repository, draft = job.repository, job.draft
    repository.clone(draft.source, base)
    since = f", for the commits after {base[:10]}" if base else ""
    job.say("source", f"{draft.name} at {repository.head[:10]}{since}")
    for note in (*repository.notes(), *repository.copy_submodules(draft.source)):
        job.warn("source", note)
    for extra in job.request.extras:
        copy = draft.root / "src" / extra.resolve().name
        if not extra.exists():
            raise BadInput(f"--with: {extra} does not exist")
        if copy.exists() or copy.name in _OUR_FOLDERS:
            raise BadInput(f"--with: the name {copy.name} is taken in the challenge's src/")
        trees.copy(extra.resolve(), copy)


def _fill(job: InitContext, project: OssFuzz | None) -> None:
    request = job.request
    harnesses = find_harnesses(job.repository, () if project else request.harnesses)
    java = [harness for harness in harnesses if JAVA.claims(harness.path)]
    native = [harness for harness in harnesses if harness not in java]
    if project and project.language != "jvm":
        make_scripted(job, project, native)
    elif project and (java := _chosen([*folder_harnesses(project), *java], request)):
        make_maven(job, java, project)
    elif java and (request.system == "maven" or not native):
        make_maven(job, java, None)
    elif native and not project and request.system != "maven":
        if java:
            job.warn(
                "harnesses", "those in Java are left out; to have them instead: --system maven"
            )
        make_native(job, native)
    else:
        raise BadInput(
            f"no committed file of {request.repository} defines {LIBFUZZER_ENTRY} or {JAVA.entry}. "
            "Commit a harness, or name the file if a macro hides its entry point: --harness FILE"
        )


def _chosen(harnesses: Sequence[Harness], request: InitOptions) -> list[Harness]:
    names = {Path(word).stem for word in request.harnesses}
    return list({h.name: h for h in harnesses if h.name in names or not names}.values())


def _publish(root: Path, destination: Path) -> None:
    """The scratch folder may be on another disk, so a copy beside the destination is renamed."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".crs-init-", dir=destination.parent) as beside:
        trees.copy(root, Path(beside, "challenge"))
        if not destination.exists():
            Path(beside, "challenge").rename(destination)
            return
        # An empty folder is kept, since a shell may stand in it. project.yaml comes last.
        for entry in sorted(Path(beside, "challenge").iterdir(), key=lambda p: p.suffix == ".yaml"):
            shutil.move(entry, destination)
