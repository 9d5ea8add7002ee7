"""Runs `generator.py`, which lies beside it and is untrusted, and prints the inputs that it makes.

The sandbox keeps it from the network and from everything of value. The limits here keep it from
using up the machine.
"""

import base64
import ctypes
import os
import platform
import random
import resource
import struct
import sys
import traceback
from itertools import islice
from pathlib import Path
from typing import Any

# By machine: its audit number, and those of the system calls that start a process or a thread.
_STARTS = {"x86_64": (0xC000003E, (56, 57, 58, 435)), "aarch64": (0xC00000B7, (220, 435))}
_X32 = 0x40000000
_LOAD, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050001
_NO_NEW_PRIVILEGES, _SECCOMP, _FILTER = 38, 22, 2


def confine() -> None:
    """RLIMIT_NPROC does not bind root, so a system call filter forbids forking too."""
    for limit, value in (
        (resource.RLIMIT_AS, 1 << 30),
        (resource.RLIMIT_FSIZE, 0),
        (resource.RLIMIT_NPROC, 0),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (value, value))
    machine, calls = _STARTS[platform.machine()]
    refuse = (_RETURN, 0, 0, _REFUSE)
    rules = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, machine), refuse]
    rules += [(_LOAD, 0, 0, 0), (_IF_ABOVE, 0, 1, _X32), refuse]
    for call in calls:
        rules += [(_IF_EQUAL, 0, 1, call), refuse]
    rules.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    if prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0) or prctl(_SECCOMP, _FILTER, program, 0, 0):
        sys.exit("the kernel refused a system call filter")


def main(most: int, largest: int, room: int, seed: int) -> None:
    source = Path(__file__).with_name("generator.py").read_text("utf-8")
    results = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    confine()
    random.seed(seed)
    names: dict[str, Any] = {"__name__": "generator"}
    try:
        exec(compile(source, "generator.py", "exec"), names)
        if not callable(names.get("generate")):
            sys.exit("the code does not define generate()")
        made = names["generate"]()
        single = made is None or isinstance(made, bytes | bytearray | str)
        for data in islice([made] if single else made, most):
            if not isinstance(data, bytes | bytearray):
                sys.exit(f"generate() must give bytes, and gave {type(data).__name__}")
            if len(data) > largest:
                sys.exit(f"an input has {len(data)} bytes, over the limit of {largest}")
            if (room := room - len(data)) < 0:
                break
            print(f"\ncrs: input {base64.b64encode(data).decode()}.", file=results)
    except Exception as error:  # noqa: BLE001
        own = error.__traceback__
        traceback.print_exception(type(error), error, own and own.tb_next)
        sys.exit(1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
