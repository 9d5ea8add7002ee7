import sys
import threading
import uuid

import pytest

from crs import cancellation
from crs.errors import BrokenEnvironment, Stopped
from crs.process import Limits, run
from tests.kit import processes_naming, wait_for


def sleeper():
    """A command that sleeps, and a word by which to find it."""
    word = uuid.uuid4().hex
    return f"sh -c 'sleep 600; : {word}'", word


def test_gives_both_streams_and_the_exit_code():
    done = run(["sh", "-c", "cat; echo err >&2; exit 3"], Limits(30), stdin=b"\xff")
    assert (done.stdout, done.stderr, done.code, done.ok) == (b"\xff", b"err\n", 3, False)


def test_a_time_out_kills_the_children_too():
    command, word = sleeper()
    done = run(["sh", "-c", f"{command} & {command}"], Limits(0.3))
    assert (done.ending, done.ok) == ("timed out", False)
    wait_for(lambda: not processes_naming(word))


def test_a_child_left_in_the_background_neither_holds_it_up_nor_survives():
    command, word = sleeper()
    assert run(["sh", "-c", f"{command} & echo done"], Limits(300)).stdout == b"done\n"
    wait_for(lambda: not processes_naming(word))


def test_a_flood_keeps_its_two_ends():
    done = run(
        ["sh", "-c", "echo first; yes | head -c 5000000; echo last"], Limits(60, output=1000)
    )
    assert done.stdout.startswith(b"first\n")
    assert done.stdout.endswith(b"last\n")
    assert b"left out" in done.stdout
    assert len(done.stdout) < 1100


def test_memory_is_bounded():
    hog = "import time; x = b'x' * (300 << 20); time.sleep(600)"
    assert (
        run([sys.executable, "-c", hog], Limits(120, memory_mb=100)).ending == "ran out of memory"
    )


def test_the_environment_is_not_inherited(monkeypatch):
    monkeypatch.setenv("LITELLM_KEY", "secret")
    names = {
        line.partition("=")[0] for line in run(["env"], Limits(30), env={"A": "1"}).text.split()
    }
    assert names == {"PATH", "A"}


def test_a_stop_ends_one_command_and_cancelling_ends_all():
    stop = threading.Event()
    argv = ["sh", "-c", "echo started; sleep 600"]
    assert run(argv, Limits(300, stop=stop), on_line=lambda _: stop.set()).ending == "stopped"
    with pytest.raises(Stopped):
        run(argv, Limits(300), on_line=lambda _: cancellation.current().set())


def test_a_missing_program_is_named():
    with pytest.raises(BrokenEnvironment, match="cannot start no-such-program"):
        run(["no-such-program"], Limits(1))
