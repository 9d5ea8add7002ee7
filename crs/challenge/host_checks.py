"""What this machine has and lacks."""

import os
import shutil
import tempfile
from pathlib import Path

from crs import process
from crs.errors import BrokenEnvironment, with_detail
from crs.model import Record
from crs.platforms.kernel import machine
from crs.sandbox import cgroup, docker, libcxx, local, system

_PROBE = "int LLVMFuzzerTestOneInput(const char *d, unsigned long n) { return d[n]; }\n"


class Check(Record):
    name: str
    ok: bool
    detail: str
    remedy: str = ""
    required: bool = True


def _program(name: str, package: str, purpose: str, *, required: bool = True) -> Check:
    path = shutil.which(name)
    return Check(
        name=name,
        ok=path is not None,
        detail=path or f"not found; it {purpose}",
        remedy=f"Run `sudo apt-get install {package}`.",
        required=required,
    )


def in_sandbox(program: str, package: str, purpose: str, *, required: bool = True) -> Check:
    """The local sandbox has a `PATH` of its own, and sees only the system's folders."""
    check = _program(program, package, purpose, required=required)
    found = shutil.which(program, path=system.SYSTEM_PATH)
    real = Path(found).resolve() if found else None
    if real and any(map(real.is_relative_to, system.visible_folders())):
        return check.but(ok=True, detail=found)
    if real or check.ok:
        return check.but(ok=False, detail=f"the sandbox cannot use {real or check.detail}")
    return check


def common_checks() -> list[Check]:
    return [
        _program("git", "git", "reads the history"),
        _program("ccache", "ccache", "makes rebuilds quick", required=False),
    ]


def local_checks() -> list[Check]:
    archive = local.fuzzer_archive()
    return [
        bubblewrap(),
        process_cap(),
        in_sandbox("clang", "clang", "compiles the harnesses"),
        Check(
            name="libFuzzer",
            ok=archive is not None,
            detail=str(archive or "clang's runtime libraries were not found"),
            remedy="Run `sudo apt-get install libclang-rt-dev`.",
        ),
        in_sandbox("llvm-symbolizer", "llvm", "names the functions in a stack trace"),
        in_sandbox("make", "make", "drives most builds", required=False),
        in_sandbox("envsubst", "gettext-base", "expands script templates", required=False),
        in_sandbox("rsync", "rsync", "copies the source in many scripts", required=False),
        Check(
            name="libc++",
            ok=bool(libcxx.libraries()),
            detail=", ".join(map(str, libcxx.libraries()))
            or "not found; builds with -stdlib=libc++ need it",
            remedy="Run `sudo apt-get install libc++-dev libc++abi-dev`.",
            required=False,
        ),
    ]


def process_cap() -> Check:
    check = Check(name="process cap", ok=True, detail="by RLIMIT_NPROC", required=False)
    if os.getuid():
        return check
    with cgroup.capped(1) as entrance:
        if entrance:
            return check.but(detail=f"by a cgroup in {cgroup.own()}")
    return check.but(
        ok=False,
        detail="root can make no pids cgroup here, so processes are only counted each second",
        remedy="Run crs as another user, or mount /sys/fs/cgroup writable.",
    )


def kernel_checks() -> list[Check]:
    """Any other package that a kernel's build needs, it names by itself."""
    problem = machine.kvm_problem()
    return [
        in_sandbox(machine.QEMU, "qemu-system-x86", "runs the kernel"),
        in_sandbox("gcc", "gcc libc6-dev", "compiles the kernel and the guest's agent"),
        in_sandbox("make", "make", "drives the kernel's build"),
        in_sandbox("addr2line", "binutils", "gives the lines of a stack trace"),
        *(in_sandbox(name, name, "is run by kbuild") for name in ("flex", "bison", "bc")),
        Check(
            name="KVM",
            ok=not problem,
            detail=f"{problem}, so guests are emulated and slow" if problem else "runs a guest",
            remedy="Turn on virtualisation in the firmware or the outer hypervisor, run "
            "`sudo modprobe kvm_intel` (or kvm_amd), and join the group `kvm`.",
            required=False,
        ),
    ]


def bubblewrap() -> Check:
    found = _program("bwrap", "bubblewrap", "isolates the challenge's code")
    if not found.ok:
        return found
    done = process.run([*local.isolation(), "/bin/true"], process.Limits(30))
    if done.ok:
        return found
    return found.but(
        ok=False,
        detail=done.tail(1),
        remedy="It needs unprivileged user namespaces. On Ubuntu 24.04 and later, install "
        "apparmor-profiles and run `sudo apparmor_parser --replace "
        "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict`. In a container, run it "
        "privileged.",
    )


def sanitizer_check() -> Check:
    """Compile a harness with a bug, and see the sanitizer report it with a line number."""
    script = "clang -g -fsanitize=address,fuzzer -o /tmp/probe /probe.c && /tmp/probe /probe.c"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(_PROBE)
        args = [*local.isolation(), "--ro-bind", str(source), "/probe.c", "sh", "-c", script]
        done = process.run(args, process.Limits(120))
    ok = "AddressSanitizer: heap-buffer-overflow /probe.c:1" in done.text
    return Check(
        name="AddressSanitizer",
        ok=ok,
        detail="reported a test bug"
        if ok
        else with_detail("did not report a test bug", done.tail(2)),
        remedy="Run `sudo apt-get install clang libclang-rt-dev llvm g++`.",
    )


def docker_checks() -> list[Check]:
    try:
        detail, ok = f"version {docker.connect().version()['Version']}", True
    except BrokenEnvironment as error:
        detail, ok = str(error), False
    remedy = "Start one, or set DOCKER_HOST."
    return [
        _program("docker", "docker.io", "is what --sandbox docker calls", required=False),
        Check(name="Docker engine", ok=ok, detail=detail, remedy=remedy),
    ]
