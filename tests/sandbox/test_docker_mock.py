"""Both Docker sandboxes against a mock of the engine's client. No engine is contacted."""

import errno
import threading
from unittest.mock import MagicMock

import pytest
from docker.errors import APIError

from crs import cancellation
from crs.errors import BrokenEnvironment, Stopped
from crs.process import Limits
from crs.sandbox import docker
from crs.sandbox.image import ImageSandbox
from crs.sandbox.protocol import Command
from crs.sandbox.run_sh import RunShSandbox


@pytest.fixture
def api(monkeypatch):
    """Its container prints a line, and then runs until it is killed."""
    client, killed = MagicMock(), threading.Event()
    client.images.get.return_value.attrs = {"Config": {"Env": ["PATH=/image/bin"]}}
    api = client.api

    def frames(*_, **__):
        yield b"up\n", None
        assert killed.wait(30)

    api.attach.side_effect = frames
    api.kill.side_effect = lambda _: killed.set()
    api.get_archive.return_value = [b"script"], {}
    api.containers.return_value = [{"Id": "one"}]
    api.inspect_container.return_value = {
        "State": {"Running": False, "OOMKilled": False, "ExitCode": 137}
    }
    monkeypatch.setattr(docker, "connect", lambda: client)
    return api


def run(api, root, limits=None, on_line=None):
    sandbox = ImageSandbox(root, "image", root)
    api.remove_container.reset_mock()
    try:
        return sandbox.run(root, Command("custom", ("x",), limits or Limits(60), on_line=on_line))
    finally:
        api.remove_container.assert_called_once_with("one", force=True, v=True)


@pytest.mark.parametrize(
    ("limits", "ending"),
    [
        (Limits(0.01), "timed out"),
        (Limits(60, output=2, flood_ends=True), "flooded its output"),
        (Limits(60, fills_disk=lambda: True), "filled the disk"),
    ],
)
def test_a_container_that_passes_a_limit_is_killed(api, tmp_path, limits, ending):
    assert run(api, tmp_path, limits).ending == ending


def test_cancelling_the_run_kills_the_container(api, tmp_path):
    with cancellation.Cancellation().active() as cancel, pytest.raises(Stopped):
        run(api, tmp_path, on_line=lambda _: cancel.set())
    api.kill.assert_called_once()


@pytest.mark.parametrize(
    "error", [APIError("refused"), OSError("timed out"), ConnectionResetError(104, "reset")]
)
def test_a_failure_of_the_engine_is_named(api, tmp_path, error):
    api.start.side_effect = error
    with pytest.raises(BrokenEnvironment, match="the engine cannot run image"):
        run(api, tmp_path)


def test_the_callers_full_disk_is_not_put_down_to_the_engine(api, tmp_path):
    store = MagicMock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(OSError, match="No space left"):
        run(api, tmp_path, on_line=store)


def test_run_sh_gets_the_label_by_which_a_later_process_sweeps(api, tmp_path):
    root = tmp_path / "challenge"
    (root / "out").mkdir(parents=True)
    (root / ".env.project").touch()
    (root / "run.sh").write_text(
        "mkdir -p out/output/1; touch out/output/1/exitcode; echo $DOCKER_EXTRA_ARGS"
    )
    sandbox = RunShSandbox(root, "image", tmp_path, "worker")
    given = sandbox.run(root, Command("build", (), Limits(60))).text.split()
    RunShSandbox(root, "image", tmp_path).sweep("worker")
    after_command, sweep = (c.kwargs["filters"]["label"] for c in api.containers.call_args_list)
    assert {f"--label={after_command}", f"--label={sweep}"} <= set(given)
    assert sandbox.search_path() == "/image/bin"
