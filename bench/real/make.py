"""Makes a challenge of one real bug. Its only commit holds the bug, so no history gives the fix."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench import edits, patches, upstream
from bench.history import Repository
from bench.make import BENCH, TEMPLATE, expand
from bench.real.project import HERE, Project

HARNESS = "id_1"
# A backport's git header may still name upstream's file, which the parser refuses.
_GIT_HEADER = re.compile(rb"^diff --git .*\nindex .*\n(?=--- )", re.MULTILINE)
_SANITIZERS = (
    *("SEGV", "FPE", "heap-buffer-overflow", "stack-buffer-overflow", "global-buffer-overflow"),
    *("stack-buffer-underflow", "dynamic-stack-buffer-overflow", "heap-use-after-free"),
    *("attempting double-free", "attempting free", "stack-overflow", "negative-size-param"),
    *("memcpy-param-overlap", "stack-use-after-scope", "unknown-crash"),
)


@dataclass(frozen=True)
class RealBug:
    """A made challenge, and the answers that are kept outside it."""

    project: Project
    label: str
    challenge: Path
    fix: str
    crashing: dict[str, bytes]
    valid: dict[str, bytes]
    samples: list[bytes]

    @property
    def name(self) -> str:
        return f"{self.project.name}/{self.label}"


def make(project: Project, label: str, challenge: Path) -> RealBug:
    """The project with all of its listed patches but the bug's own. `challenge` is made anew."""
    recipe, bug = project.recipe, project.bugs[label]
    texts = upstream.fetch_patches(recipe.upstream, recipe.debian)
    debian = {
        name: patches.parse(name, _GIT_HEADER.sub(b"", text), recipe.upstream.root)
        for name, text in texts.items()
    }
    shutil.rmtree(challenge, ignore_errors=True)
    layers = (TEMPLATE, BENCH / "organizers", BENCH / "common", HERE / "common")
    for layer in (*layers, project.folder / "files"):
        shutil.copytree(layer, challenge, dirs_exist_ok=True)
    (challenge / "project.yaml").write_text(_description(project))
    for name in ("out", "work"):
        (challenge / name).mkdir()
    source = challenge / "src" / project.name
    upstream.unpack(upstream.fetch(recipe.upstream), recipe.upstream.root, source)

    def steps(verb: str, names: list[str]) -> list[edits.Step]:
        return [edits.Step(f"{project.name}/{label}", verb, name) for name in names]

    edits.apply(steps("patch", list(debian)), source, debian)
    edits.apply(steps("unpatch", bug.reverse[::-1]), source, debian)
    repository = Repository(source, f"Import {recipe.upstream.tarball}", debian)
    return RealBug(
        project,
        label,
        challenge,
        fix=repository.diff(steps("patch", bug.reverse)).decode(errors="surrogateescape"),
        crashing={name: expand(text) for name, text in bug.crashing.items()},
        valid={name: expand(text) for name, text in bug.valid.items()},
        samples=[
            path.read_bytes() for glob in recipe.samples for path in sorted(source.glob(glob))
        ],
    )


def _description(project: Project) -> str:
    suffix = ".c" if project.recipe.language == "c" else ".cc"
    harness = {"name": "harness", "source": f"src/harness{suffix}", "binary": "out/harness"}
    address = f"https://example.invalid/{project.name}.git"
    sanitizers = (f"AddressSanitizer: {kind}" for kind in _SANITIZERS)
    description = {
        "cp_name": project.name,
        "language": project.recipe.language,
        "cp_sources": {project.name: {"address": address, "ref": "main"}},
        "docker_image": f"crs-bench-{project.name}",
        "sanitizers": {f"id_{number}": text for number, text in enumerate(sanitizers, 1)},
        "harnesses": {HARNESS: harness},
    }
    return yaml.safe_dump(description, sort_keys=False)
