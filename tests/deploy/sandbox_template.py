"""A model-written stand-in for the organizers' sandbox repository, made from its rules."""

import subprocess
import sys
from pathlib import Path

from tests.deploy import stack

_KOMPOSE = """
x-storage: &storage {kompose.volume.size: 1Ti}
services:
  crs: {labels: *storage, volumes: ["crs_scratch:/crs_scratch"]}
  dind: {labels: *storage, volumes: ["crs_scratch:/crs_scratch"]}
  iapi:
    restart: no
    ports: !reset []
volumes: {cp_root: {}, crs_scratch: {}}
"""
FILES = {
    "compose.yaml": """
include: [sandbox/compose.yaml]
services:
  crs: {image: example, profiles: [development, competition], networks: [crs-internal]}
""",
    "sandbox/compose.yaml": """
services:
  dind: {image: "docker:24-dind", networks: [crs-internal]}
  iapi: {image: iapi, networks: [crs-internal]}
  load-cp-images: {image: loader, networks: [crs-internal]}
  capi: {image: capi, profiles: [development]}
  litellm: {image: litellm, profiles: [development]}
networks:
  crs-internal: {internal: true}
""",
    "compose_local_overrides.yaml": """
services:
  crs: {environment: [DEBUG=1]}
  iapi: {ports: ["127.0.0.1:8080:8080"]}
""",
    "kompose_development_overrides.yaml": _KOMPOSE,
    "kompose_competition_overrides.yaml": _KOMPOSE,
    ".github/workflows/package.yml": """on: [push]
jobs:
  package:
    strategy:
      matrix:
        include:
          - dockerfile: ./crs/Dockerfile
            image: ghcr.io/${{ github.repository }}/example
            context: crs
    # Theirs.
    steps: []
""",
    "crs/Dockerfile": "FROM scratch\n",
    ".gitignore": "build/\n",
    "Makefile": "up:\n",
    "README.md": "Theirs.\n",
    "LICENSE": "Theirs.\n",
}
OVERRIDES = [name for name in FILES if name.endswith("_overrides.yaml")]


def git(folder, *args):
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    return subprocess.check_output(["git", "-C", folder, *author, *args], text=True)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=Change")


def write(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--quiet")
    git(folder, "remote", "add", "origin", "git@example.invalid:org/Team-CRS.git")
    commit(folder)
    return folder


def install(folder, *settings):
    """The documented command."""
    command = ["make", "-sf", "deploy.mk", "-o", "setup", f"BIN={Path(sys.executable).parent}"]
    command += ["sandbox-repository", f"CHECKOUT={folder}", *settings]
    return subprocess.run(command, cwd=stack.ROOT, capture_output=True, text=True)
