"""Runs a command, and waits for every orphan that it leaves, so that their CPU time is counted.

bubblewrap does not wait for a sandbox's first process. Without this, the time of all that ran in
the sandbox would go to the machine's init. It writes the command's process id to the descriptor
that its first argument names.
"""

import ctypes
import os
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main(descriptor: int, argv: list[str]) -> int:
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("this kernel has no subreapers")
    os.set_inheritable(descriptor, False)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    command = os.posix_spawnp(argv[0], argv, os.environ, setsigdef=ignored_by_python)
    os.write(descriptor, b"%d" % command)
    os.close(descriptor)
    while (ended := os.wait())[0] != command:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
