import socket

import pytest

from crs.pov.generator_sandbox import generate
from tests.kit import Kit, processes_naming, snapshot, wait_for


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    kit = Kit(tmp_path_factory.mktemp("generators"))
    kit.plant()
    with kit.builds() as builds:
        yield builds


def test_it_has_the_standard_library_and_gives_the_same_inputs_each_time(builds):
    code = """
import base64, hashlib, random, struct, zlib
def generate():
    print("hello")
    yield struct.pack("<I", zlib.crc32(b"a")) + hashlib.md5(b"a").digest()
    while True:
        yield base64.b64encode(random.randbytes(6))
"""
    made = generate(builds, code, 3)
    assert made.inputs[0].hex() == "43beb7e80cc175b9c0f1b6a831c399e269772661"
    assert (len(made.inputs), made.output, made.problem) == (3, "hello", "")
    assert generate(builds, code, 3) == made


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("return 1 +", "SyntaxError"),
        ("return 'text'", "must give bytes, and gave str"),
        ("pass", "gave NoneType"),
        ("return b'x' * 3_000_000", "over the limit"),
        ("return bytes(5 << 30)", "MemoryError"),
        ("while True: os.fork()", "PermissionError"),
        ("__import__('subprocess').run(['true'])", "PermissionError"),
        ("while True: print('x' * 100_000)", "flooded its output"),
        ("open('/tmp/big', 'wb', 0).write(b'x')", "File too large"),
        ("open('/crs/tools/replay', 'w')", "Read-only file system"),
        ("open('/src/harness.c')", "FileNotFoundError"),
    ],
)
def test_a_bad_generator_ends_with_its_cause(builds, body, told):
    made = generate(builds, f"import os\ndef generate():\n    {body}\n", 3)
    assert made.inputs == []
    assert told in f"{made.problem} {made.output}"


def test_what_came_before_a_hang_is_kept_and_no_process_is(builds):
    made = generate(builds, "def generate():\n    yield b'a'\n    while True: pass", 3, seconds=8)
    assert (made.inputs, made.problem) == ([b"a"], "timed out")
    # A process that has been killed still needs a turn to end.
    wait_for(lambda: not processes_naming(builds.folder), 20)


def test_it_reaches_no_file_listener_or_key(builds, tmp_path, monkeypatch):
    monkeypatch.setenv("LITELLM_KEY", "sk-marker")
    (tmp_path / "secret").write_text("marker")
    before = snapshot(builds.challenge.root)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"""
import os, socket
def generate():
    yield repr(os.environ).encode()
    for name, act in [
        ("read", lambda: open("{tmp_path}/secret")),
        ("write", lambda: open("{tmp_path}/new", "w")),
        ("challenge", lambda: open("{builds.challenge.root}/run.sh", "w")),
        ("connect", lambda: socket.create_connection({listener.getsockname()})),
    ]:
        try:
            act()
        except OSError:
            yield name.encode()
"""
        environment, *refused = generate(builds, code, 9).inputs
    assert refused == [b"read", b"write", b"challenge", b"connect"]
    assert b"sk-marker" not in environment
    assert snapshot(builds.challenge.root) == before
