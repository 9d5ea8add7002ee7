"""Choosing a sandbox."""

import re

from crs.challenge import host_checks
from crs.challenge.challenge import Challenge
from crs.challenge.project import Project
from crs.errors import BadInput, BrokenEnvironment
from crs.model import SandboxChoice
from crs.platforms.jvm.host_checks import java_checks
from crs.platforms.kernel.layout import is_kernel
from crs.sandbox.image import ImageSandbox
from crs.sandbox.local import LocalSandbox
from crs.sandbox.protocol import ENV_FILE_LIMIT, Sandbox
from crs.sandbox.run_sh import RunShSandbox
from crs.store import trees

_TOLD = ("KVM", "process cap")


def choose_sandbox(
    challenge: Challenge, choice: SandboxChoice, worker: str = ""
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
    checks = _local_checks(challenge.project)
    if missing := [check for check in checks if check.required and not check.ok]:
        problems = "".join(f"\n  {check.name}: {check.detail}. {check.remedy}" for check in missing)
        raise BrokenEnvironment(f"the local sandbox cannot run on this machine:{problems}")
    lacks = (f"; {c.name}: {c.detail}. {c.remedy}" for c in checks if not c.ok and c.name in _TOLD)
    return sandbox, why + "".join(lacks)


def _unused_arguments(challenge: Challenge) -> str:
    text = trees.read_file(challenge.root / ".env.project", ENV_FILE_LIMIT) or b""
    if re.search(rb"^[^#\n]*CP_DOCKER_EXTRA_ARGS.*-\w", text, re.MULTILINE):
        return "; the Docker arguments in .env.project apply only with --sandbox docker"
    return ""


def _local_checks(project: Project) -> list[host_checks.Check]:
    if project.on_jvm:
        return [host_checks.bubblewrap(), host_checks.process_cap(), *java_checks()]
    if is_kernel(project):
        return [host_checks.bubblewrap(), host_checks.process_cap(), *host_checks.kernel_checks()]
    return host_checks.local_checks()
