"""What this machine has for running a kernel."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from crs import process
from crs.sandbox import bubblewrap

QEMU = "qemu-system-x86_64"
KVM = "/dev/kvm"

# A firmware of one instruction pair, at the reset vector: write 0x21 to QEMU's exit port.
_FIRMWARE = bytes(0xFFF0) + b"\xb0\x21\xe6\xf4\xf4".ljust(16, b"\0")
_EXIT_CODE = 0x21 << 1 | 1


@cache
def kvm_problem() -> str:
    """Why KVM cannot be used, or nothing. The device may be there and still run no guest."""
    if not Path(KVM).exists():
        return f"there is no {KVM}"
    if not os.access(KVM, os.R_OK | os.W_OK):
        return f"this user may not open {KVM}"
    if not shutil.which(QEMU):
        return "it cannot be tried without QEMU"
    return problem_with("kvm")


def problem_with(accelerator: str) -> str:
    """Run the smallest guest there is, in the sandbox."""
    with tempfile.TemporaryDirectory() as folder:
        firmware = Path(folder, "firmware")
        firmware.write_bytes(_FIRMWARE)
        argv = [*bubblewrap.isolation(), "--dev-bind-try", KVM, KVM]
        argv += ["--ro-bind", str(firmware), "/firmware", QEMU, "-accel", accelerator]
        argv += ["-nodefaults", "-nic", "none", "-display", "none", "-m", "16", "-no-reboot"]
        argv += ["-bios", "/firmware", "-device", "isa-debug-exit,iobase=0xf4"]
        done = process.run(argv, process.Limits(20))
    return "" if done.code == _EXIT_CODE else done.told("a test guest", 1)
