"""Chooses a sandbox from the `--sandbox` flag and from what this machine has."""

import re
from collections.abc import Callable
from pathlib import Path

from crs.domain import SandboxChoice
from crs.errors import BadInput, BrokenEnvironment
from crs.sandbox.bubblewrap import LocalSandbox
from crs.sandbox.host_checks import Check, sandbox_checks
from crs.sandbox.image import ImageSandbox
from crs.sandbox.protocol import ENV_FILE_LIMIT, Sandbox
from crs.sandbox.run_sh import RunShSandbox
from crs.store import safe_fs


def choose_sandbox(
    root: Path,
    image: str,
    scratch: Path,
    choice: SandboxChoice,
    platform_checks: Callable[[], list[Check]] = list,
    worker: str = "",
) -> tuple[Sandbox, str]:
    """The sandbox, and why it is that one. Only `docker` runs a challenge's script on the host."""
    why = "as asked"
    if choice is SandboxChoice.DOCKER:
        return RunShSandbox(root, image, scratch, worker), why
    if choice is not SandboxChoice.LOCAL:
        try:
            in_image = ImageSandbox(root, image, scratch, worker)
            return in_image, f"the engine has {image}{_unused_arguments(root)}"
        except (BadInput, BrokenEnvironment) as error:
            if choice is SandboxChoice.IMAGE:
                raise
            why = str(error)
    sandbox = LocalSandbox(root)
    checks = [*sandbox_checks(), *platform_checks()]
    if missing := [check for check in checks if check.required and not check.ok]:
        problems = "".join(f"\n  {check.name}: {check.detail}. {check.remedy}" for check in missing)
        raise BrokenEnvironment(f"the local sandbox cannot run on this machine:{problems}")
    lacks = (f"; {c.name}: {c.detail}. {c.remedy}" for c in checks if not c.ok and c.notable)
    return sandbox, why + "".join(lacks)


def _unused_arguments(root: Path) -> str:
    text = safe_fs.read_file(root / ".env.project", ENV_FILE_LIMIT) or b""
    if re.search(rb"^[^#\n]*CP_DOCKER_EXTRA_ARGS.*-\w", text, re.MULTILINE):
        return "; the Docker arguments in .env.project apply only with --sandbox docker"
    return ""
