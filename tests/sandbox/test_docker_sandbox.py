import os
import subprocess

import docker
import pytest

from crs.challenge.choice import choose_sandbox
from crs.model import HEAD, SandboxChoice
from crs.scaffold.demo import write_demo
from tests.kit import OVERFLOW, Kit, crs, read_report, start, wait_for

pytestmark = [
    pytest.mark.docker,
    pytest.mark.skipif(not os.environ.get("DOCKER_HOST"), reason="DOCKER_HOST names no engine"),
]


def build_image(root, name):
    base = os.environ.get("BASE_IMAGE")
    options = ["--build-arg", f"BASE_IMAGE={base}", "--network=none"] if base else []
    subprocess.run(["docker", "build", "-q", "-t", name, *options, root], check=True)


def containers():
    return docker.from_env().api.containers(all=True, filters={"label": "crs.owner"})


@pytest.fixture
def boxed(tmp_path):
    kit = Kit(tmp_path)
    kit.plant()
    build_image(kit.root, "crs-test")
    return kit


def test_the_bundled_challenge_through_run_sh(tmp_path):
    write_demo(tmp_path / "demo")
    build_image(tmp_path / "demo", "crs-demo-pantry")
    done = crs(
        "run", tmp_path / "demo", "--out", tmp_path / "out", "--stop-after", "2", "--time", "8m"
    )
    assert "using the docker sandbox" in done.stderr
    statuses = [(f["vd_status"], f["gp_status"]) for f in read_report(tmp_path / "out")["findings"]]
    assert statuses == [("accepted", "accepted")] * 2
    assert containers() == []


def test_containers_have_no_network_and_do_have_the_compiler_cache(boxed):
    with boxed.lab(SandboxChoice.DOCKER) as lab:
        assert [r.fired for r in lab.replay(HEAD, "id_1", [OVERFLOW, b"Ca"])] == [True, False]
        assert any(path.name.endswith("R") for path in lab.shop.ccache.rglob("*"))
        with lab.built(HEAD) as workspace:
            assert "eth" not in workspace.custom(["ls", "/sys/class/net"], 60).text
            assert workspace.custom(["sh", "-c", "exit 7"], 60).code == 7


def test_a_time_out_leaves_no_container(boxed):
    with boxed.lab(SandboxChoice.DOCKER) as lab, lab.built(HEAD) as workspace:
        assert workspace.custom(["sleep", "600"], 4).ending == "timed out"
        assert containers() == []


def test_the_containers_of_a_killed_run_are_removed_by_the_next(boxed):
    boxed.write("src/Makefile", "all:\n\tsleep 600\n")
    args = ["run", boxed.root, "--out", boxed.folder / "out", "--sandbox", "docker"]
    with start(*args) as child:
        wait_for(lambda: any(c["State"] == "running" for c in containers()))
        child.kill()
    assert containers()
    assert crs(*args, "--time", "10").returncode == 0
    assert containers() == []


def test_auto_falls_back_when_the_image_is_missing(boxed):
    boxed.describe(docker_image="crs-no-such-image")
    sandbox, why = choose_sandbox(boxed.open(), SandboxChoice.AUTO)
    assert (sandbox.name, why) == (
        "local",
        "the Docker engine does not have the image crs-no-such-image",
    )


def test_run_sh_keeps_to_the_interface(boxed):
    def run_sh(*args):
        env = {**os.environ, "DOCKER_IMAGE_NAME": "crs-test", "DOCKER_EXTRA_ARGS": "--network=none"}
        return subprocess.run(
            [boxed.root / "run.sh", *args], env=env, capture_output=True
        ).returncode

    assert (run_sh("custom", "false"), run_sh("-x", "custom", "false"), run_sh("nonsense")) == (
        0,
        1,
        1,
    )
    (boxed.folder / "blob").write_bytes(OVERFLOW)
    (boxed.folder / "fix").write_text(boxed.repo.git("diff", "HEAD", "HEAD~2", "lib.c") + "\n")
    for patch, fires in (((), True), ((boxed.folder / "fix", "lib"), False)):
        assert run_sh("-x", "build", *patch) == 0
        assert run_sh("-x", "run_pov", boxed.folder / "blob", "harness") == 0
        logs = max((boxed.root / "out/output").glob("*--run_pov"))
        assert {p.name for p in logs.iterdir()} == {
            "docker.cid",
            "stdout.log",
            "stderr.log",
            "exitcode",
        }
        assert ("heap-buffer-overflow" in (logs / "stderr.log").read_text()) == fires
    assert run_sh("-x", "run_tests") == 0
