"""Put this CRS into a checkout of the organizers' sandbox repository, in the example's place.

usage: sandbox_repository.py CHECKOUT [NAME]

NAME is the repository's, under which its images are published. It defaults to the last part of
the checkout's `origin`. The checkout must have no uncommitted change, so git can undo all of this.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
import yaml_nodes as nodes

ROOT = Path(__file__).resolve().parents[1]
COPIED = (
    "crs",
    "deploy",
    "proprietary",
    "Dockerfile",
    ".dockerignore",
    "pyproject.toml",
    "uv.lock",
)
PROFILES = ("development", "competition")
WORKFLOW = ".github/workflows/package.yml"
IMAGES = {"crs": ".", "dind": "./deploy/dind"}
MOUNTS = {
    "/crs_scratch": {
        "type": "bind",
        "source": "${PWD}/crs_scratch",
        "target": "/crs_scratch",
        "bind": {"propagation": "rshared"},
    },
    "/cp_root": "./cp_root:/cp_root",
}

Services = dict[str, dict[str, Any]]


class Refused(Exception):
    """The checkout cannot be changed safely. The message says why."""


def git(checkout: Path, *args: str) -> str:
    done = subprocess.run(["git", "-C", checkout, *args], capture_output=True, text=True)
    if done.returncode:
        raise Refused(f"git {args[0]} failed in {checkout}: {done.stderr.strip()}")
    return done.stdout.strip()


def repository_name(checkout: Path, given: str) -> str:
    if not given and "origin" not in git(checkout, "remote").split():
        raise Refused(f"{checkout} has no origin to name the images after: give REPOSITORY=NAME")
    name = given or git(checkout, "remote", "get-url", "origin").rstrip("/").rpartition("/")[2]
    name = name.removesuffix(".git").lower()
    if not re.fullmatch(r"[a-z0-9]+(([._]|-+)[a-z0-9]+)*", name):
        raise Refused(f"{name!r} cannot be part of an image's name: give REPOSITORY=NAME")
    return name


def included_services(file: Path) -> set[str]:
    """The services of the files that a Compose file includes, which are the organizers' own."""
    names: set[str] = set()
    include = nodes.find(nodes.read(file), "include")
    for entry in include.value if isinstance(include, yaml.SequenceNode) else ():
        paths = nodes.find(entry, "path") or entry
        for path in paths.value if isinstance(paths, yaml.SequenceNode) else [paths]:
            other = file.parent / path.value
            names |= {*nodes.entries(nodes.find(nodes.read(other), "services"))}
            names |= included_services(other)
    return names


def our_file(name: str) -> Services:
    services: Services = yaml.safe_load((ROOT / name).read_text().replace("!reset", ""))["services"]
    return services


def our_services(repository: str) -> Services:
    """Those that the organizers have no counterpart of, as their rules want them written."""
    services = our_file("docker-compose.yaml")
    services["dind-node2"]["build"] = services.pop("dind")["build"]
    return {
        name: service
        | {
            "image": f"ghcr.io/aixcc-sc/{repository}/{service['image'].rpartition('/')[2]}",
            "volumes": [m for to, m in MOUNTS.items() if f":{to}" in " ".join(service["volumes"])],
        }
        for name, service in services.items()
        if "competition" in service["profiles"]
    }


def _with_listed_variables(service: dict[str, Any]) -> dict[str, Any]:
    """The rules have an override's variables as `NAME=value`."""
    listed = [f"{name}={value}" for name, value in service.get("environment", {}).items()]
    return service | {"environment": listed} if listed else service


def compose_files(checkout: Path, repository: str) -> dict[str, str]:
    """The new text of the Compose file and its three overrides."""
    theirs, ours = included_services(checkout / "compose.yaml"), our_services(repository)
    if "dind" not in theirs:
        raise Refused(f"{checkout}/compose.yaml includes no `dind`, so it is not the sandbox's")
    if both := sorted(theirs & ours.keys()):
        raise Refused(f"the sandbox has services of its own named {', '.join(both)}")

    def rewritten(name: str, added: Services, dind: dict[str, Any] | None = None) -> str:
        file = nodes.entries(nodes.read(checkout / name))
        services = nodes.entries(file.get("services"))
        for example in sorted(services.keys() - theirs - ours.keys()):
            print(f"{name}: leaving out the service {example}")
        services = {key: node for key, node in services.items() if key in theirs}
        if dind:
            deploy = {"deploy": nodes.node_of(dind["deploy"])}
            services["dind"] = nodes.mapping(nodes.entries(services.get("dind")) | deploy)
        services |= {key: nodes.node_of(service) for key, service in added.items()}
        return nodes.text(nodes.mapping(file | {"services": nodes.mapping(services)}))

    texts = {"compose.yaml": rewritten("compose.yaml", ours)}
    texts["compose_local_overrides.yaml"] = rewritten("compose_local_overrides.yaml", {})
    for name in (f"kompose_{profile}_overrides.yaml" for profile in PROFILES):
        overrides = our_file(f"kompose/{name}")
        added = {key: _with_listed_variables(overrides[key]) for key in ours}
        texts[name] = rewritten(name, added, overrides["dind"])
    return texts


def workflow(path: Path) -> str | None:
    """The workflow with our images in its matrix, if that lists a `dockerfile` and an `image`."""
    for job in nodes.entries(nodes.find(nodes.read(path), "jobs")).values():
        rows = nodes.find(job, "strategy", "matrix", "include")
        if not isinstance(rows, yaml.SequenceNode) or rows.flow_style:
            continue
        example, last = nodes.entries(rows.value[0]), rows.value[-1]
        if not {"dockerfile", "image"} <= example.keys():
            continue
        prefix, slash, _ = example["image"].value.rpartition("/")
        ours = []
        for image, folder in IMAGES.items():
            row = {"dockerfile": f"{folder}/Dockerfile", "image": prefix + slash + image}
            row |= {"context": folder} if "context" in example else {}
            ours.append(example | {key: nodes.node_of(value) for key, value in row.items()})
        # Only these lines change, since the rest of the workflow is the organizers'.
        lines = [
            ("  " if number else "- ") + line
            for each in ours
            for number, line in enumerate(nodes.text(nodes.mapping(each)).splitlines())
        ]
        end = (last if last.flow_style else last.value[-1][1]).end_mark.index
        old, indent = path.read_text(), "\n" + " " * rows.start_mark.column
        return old[: rows.start_mark.index] + indent.join(lines) + old[end:]
    return None


def copy_program(checkout: Path) -> None:
    git(checkout, "rm", "-r", "--quiet", "--ignore-unmatch", "--", "crs", "deploy")
    git(checkout, "reset", "--quiet")
    found = (path for name in COPIED for path in (ROOT / name, *(ROOT / name).glob("**/*")))
    files = [str(p.relative_to(ROOT)) for p in found if p.is_file() and p.suffix != ".pyc"]
    for name in files:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, checkout / name)
    # A usual `.gitignore` would keep `crs/build/` out of the commit, and so out of the image.
    git(checkout, "add", "--force", "--intent-to-add", "--", *files)
    # One that git does not track may hold keys, and could not be restored.
    if (checkout / ".env").exists() and not git(checkout, "ls-files", ".env"):
        print(f"Left to do: add the laptop's sizes from {ROOT / '.env'} to the checkout's .env")
    else:
        shutil.copy(ROOT / ".env", checkout)


def install(checkout: Path, name: str) -> None:
    if git(checkout, "status", "--porcelain"):
        raise Refused(f"{checkout} has uncommitted changes: commit or discard them first")
    # Everything is read before anything is written.
    texts = compose_files(checkout, repository_name(checkout, name))
    if (checkout / WORKFLOW).exists() and (listed := workflow(checkout / WORKFLOW)):
        texts[WORKFLOW] = listed
    else:
        images = " and ".join(f"{image} from {at}/Dockerfile" for image, at in IMAGES.items())
        print(f"Left to do: list {images} in {WORKFLOW}")
    copy_program(checkout)
    for path, text in texts.items():
        (checkout / path).write_text(text)
    print(f"Review the changes in {checkout}, commit them, and tag main as v1.0.0 or higher.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3) or not sys.argv[1]:
        sys.exit("Name the organizers' checkout: make sandbox-repository CHECKOUT=PATH")
    try:
        install(Path(sys.argv[1]).expanduser(), "".join(sys.argv[2:]))
    except (Refused, OSError, yaml.YAMLError) as error:
        sys.exit(str(error))
