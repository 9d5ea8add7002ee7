"""The caller's kernel keyrings are out of the local sandbox's reach."""

import subprocess

import pytest

from crs.sandbox.bubblewrap import isolation

# `put` makes a session keyring with a marker in it, and `get` looks there. Each then runs the rest.
PROGRAM = """\
#include <linux/keyctl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int n, char **v) {
    char text[16] = "";
    if (v[1][0] == 'p') {
        if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, 0) < 0) return 77;
        syscall(SYS_add_key, "user", "marker-name", "marker-text", 11, KEY_SPEC_SESSION_KEYRING);
    } else {
        long key = syscall(SYS_request_key, "user", "marker-name", 0, 0);
        syscall(SYS_keyctl, KEYCTL_READ, key, text, 15);
        printf("read [%s]\\n", text);
        fflush(stdout);
    }
    return execvp(v[2], v + 2);
}
"""


def test_a_key_of_the_callers_can_be_neither_read_nor_listed(tmp_path):
    keys = tmp_path / "keys"
    subprocess.run(["clang", "-xc", "-", "-o", keys], input=PROGRAM, text=True, check=True)

    def look(*through):
        argv = [keys, "put", *through, keys, "get", "cat", "/proc/keys"]
        return subprocess.run(argv, capture_output=True, text=True)

    if (outside := look()).returncode == 77:
        pytest.skip("this machine has no keyrings")
    assert "read [marker-text]" in outside.stdout
    assert "marker-name" in outside.stdout
    assert look(*isolation(), "--ro-bind", keys, keys).stdout == "read []\n"
