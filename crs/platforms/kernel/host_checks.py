"""What the local sandbox needs for a kernel challenge."""

from crs.platforms.kernel import kvm
from crs.sandbox.host_checks import Check, in_sandbox


def host_checks() -> list[Check]:
    """Any other package that a kernel's build needs, it names by itself."""
    problem = kvm.kvm_problem()
    return [
        in_sandbox(kvm.QEMU, "qemu-system-x86", "runs the kernel"),
        in_sandbox("gcc", "gcc libc6-dev", "compiles the kernel and the guest's agent"),
        in_sandbox("clang", "clang", "parses the code for patches"),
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
            notable=True,
        ),
    ]
