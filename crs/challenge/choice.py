"""Choosing a sandbox."""

from crs.challenge import doctor
from crs.challenge.challenge import Challenge
from crs.challenge.jdk import java_checks
from crs.challenge.kernel.layout import is_kernel
from crs.challenge.project import Project
from crs.errors import BrokenEnvironment, CrsError
from crs.model import SandboxChoice
from crs.sandbox.docker import DockerSandbox
from crs.sandbox.local import LocalSandbox
from crs.sandbox.protocol import Sandbox

_TOLD = ("KVM", "process cap")


def choose_sandbox(
    challenge: Challenge, choice: SandboxChoice, worker: str = ""
) -> tuple[Sandbox, str]:
    """The sandbox, and why it is that one."""
    why = "as asked"
    if choice is not SandboxChoice.LOCAL:
        image = challenge.project.docker_image
        try:
            return DockerSandbox(
                challenge.root, image, challenge.scratch, worker
            ), f"the engine has {image}"
        except CrsError as error:
            if choice is SandboxChoice.DOCKER:
                raise
            why = str(error)
    sandbox = LocalSandbox(challenge.root)
    checks = _local_checks(challenge.project)
    if missing := [check for check in checks if check.required and not check.ok]:
        problems = "".join(f"\n  {check.name}: {check.detail}. {check.remedy}" for check in missing)
        raise BrokenEnvironment(f"the local sandbox cannot run on this machine:{problems}")
    lacks = (f"; {c.name}: {c.detail}. {c.remedy}" for c in checks if not c.ok and c.name in _TOLD)
    return sandbox, why + "".join(lacks)


def _local_checks(project: Project) -> list[doctor.Check]:
    if project.on_jvm:
        return [doctor.bubblewrap(), doctor.process_cap(), *java_checks()]
    if is_kernel(project):
        return [doctor.bubblewrap(), doctor.process_cap(), *doctor.kernel_checks()]
    return doctor.local_checks()
