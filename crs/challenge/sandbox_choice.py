"""Choosing a sandbox."""

import re
from collections.abc import Callable

from crs.challenge.challenge import Challenge
from crs.challenge.host_checks import Check, sandbox_checks
from crs.errors import BadInput, BrokenEnvironment
from crs.model import SandboxChoice
from crs.sandbox.image import ImageSandbox
from crs.sandbox.local import LocalSandbox
from crs.sandbox.protocol import ENV_FILE_LIMIT, Sandbox
from crs.sandbox.run_sh import RunShSandbox
from crs.store import trees


def choose_sandbox(
    challenge: Challenge,
    choice: SandboxChoice,
    platform_checks: Callable[[], list[Check]] = list,
    worker: str = "",
) -> tuple[Sandbox, str]:
    """The sandbox, and why it is that one. Only `docker` runs a challenge's script on the host."""
    why, image = "as asked", challenge.project.docker_image
    if choice is SandboxChoice.DOCKER:
        return RunShSandbox(challenge.root, image, challenge.scratch, worker), why
    if choice is not SandboxChoice.LOCAL:
        try:
            boxed = ImageSandbox(challenge.root, image, challenge.scratch, worker)
            return boxed, f"the engine has {image}{_unused_arguments(challenge)}"
        except (BadInput, BrokenEnvironment) as error:
            if choice is SandboxChoice.IMAGE:
                raise
            why = str(error)
    sandbox = LocalSandbox(challenge.root)
    checks = [*sandbox_checks(), *platform_checks()]
    if missing := [check for check in checks if check.required and not check.ok]:
        problems = "".join(f"\n  {check.name}: {check.detail}. {check.remedy}" for check in missing)
        raise BrokenEnvironment(f"the local sandbox cannot run on this machine:{problems}")
    lacks = (f"; {c.name}: {c.detail}. {c.remedy}" for c in checks if not c.ok and c.notable)
    return sandbox, why + "".join(lacks)


def _unused_arguments(challenge: Challenge) -> str:
    text = trees.read_file(challenge.root / ".env.project", ENV_FILE_LIMIT) or b""
    if re.search(rb"^[^#\n]*CP_DOCKER_EXTRA_ARGS.*-\w", text, re.MULTILINE):
        return "; the Docker arguments in .env.project apply only with --sandbox docker"
    return ""
