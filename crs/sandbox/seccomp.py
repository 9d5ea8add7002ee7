"""A seccomp filter that keeps a sandbox from the kernel's keyrings, which no namespace hides."""

import errno
import os
import struct
from functools import cache
from pathlib import Path

_X32 = 0x40000000
# add_key, request_key and keyctl, by AUDIT_ARCH. A 64-bit kernel also takes 32-bit calls.
_KEY_CALLS = {
    0xC000003E: (248, 249, 250, _X32 | 248, _X32 | 249, _X32 | 250),  # x86-64
    0x40000003: (286, 287, 288),  # i386
    0xC00000B7: (217, 218, 219),  # AArch64
    0x40000028: (309, 310, 311),  # Arm
    0xC00000F3: (217, 218, 219),  # RISC-V 64
    0xC0000015: (269, 270, 271),  # ppc64le
    0x80000016: (278, 279, 280),  # s390x
}
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER, _ARCHITECTURE = 0, 4
_ALLOW, _DENY = 0x7FFF0000, 0x00050000 | errno.EPERM


def _program() -> bytes:
    """Classic BPF. A step is an operation, the steps to skip if true and if false, and a value."""
    steps = [(_LOAD, 0, 0, _ARCHITECTURE)]
    for architecture, calls in _KEY_CALLS.items():
        steps += [(_JUMP_IF_EQUAL, 0, len(calls) + 3, architecture), (_LOAD, 0, 0, _NUMBER)]
        steps += [(_JUMP_IF_EQUAL, len(calls) - at, 0, call) for at, call in enumerate(calls)]
        steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _DENY)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("HBBI", *step) for step in steps)


@cache
def filter_file() -> Path:
    """A path at which children can read the filter. It lasts as long as this process."""
    descriptor = os.memfd_create("seccomp")
    os.write(descriptor, _program())
    return Path("/proc/self/fd").resolve() / str(descriptor)
