"""The image loader, with a stand-in for `docker` whose daemon is two files."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.deploy import stack
from tests.kit import wait_for

DOCKER = """#!/bin/sh
echo "$1" >>calls
[ -e up ] || exit 1
case $1 in
image) [ -e image ] ;;
build) touch image ;;
esac
"""


@contextmanager
def loader(folder, sandbox):
    (challenge := folder / "cp_root/demo").mkdir(parents=True)
    (challenge / "project.yaml").write_text("docker_image: demo\n")
    (challenge / "Dockerfile").write_text("FROM scratch\n")
    (folder / "docker").write_text(DOCKER)
    (folder / "docker").chmod(0o755)
    path = [folder, stack.ROOT / "deploy/bin", Path(sys.executable).parent, os.defpath]
    env = {
        "PATH": ":".join(map(str, path)),
        "AIXCC_CP_ROOT": "cp_root",
        "CRS_SANDBOX": sandbox,
        "DOCKER_HOST": "stand-in",
        "PAUSE_SECONDS": "0.05",
    }
    command = stack.services("development")["load-cp-images"]["command"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
            assert child.poll() is None
        finally:
            child.terminate()
    assert child.returncode == 0


def read_until(child, event):
    assert any(event in line for line in child.stdout)


def test_a_restarted_daemon_gets_the_image_again(tmp_path):
    with loader(tmp_path, "docker") as child:
        for _ in range(2):
            read_until(child, "waiting for the Docker daemon")
            (tmp_path / "image").unlink(missing_ok=True)
            (tmp_path / "up").touch()
            read_until(child, "the daemon has the image demo")
            assert (tmp_path / "image").exists()
            (tmp_path / "up").unlink()
    assert (tmp_path / "calls").read_text().split().count("build") == 2


def test_it_stays_up_when_no_image_is_needed(tmp_path):
    (tmp_path / "sleep").write_text("#!/bin/sh\ntouch paused\n")
    (tmp_path / "sleep").chmod(0o755)
    with loader(tmp_path, "local"):
        wait_for((tmp_path / "paused").exists, 30)
    assert not (tmp_path / "calls").exists()
