import os
import subprocess
import threading

import docker
import pytest

from crs import cancellation
from crs.domain import HEAD, SandboxChoice
from crs.errors import Stopped
from crs.process import Limits
from crs.sandbox.protocol import Command, Mount
from crs.scaffold.demo import write_demo
from tests.kit import OVERFLOW, Kit, crs, read_report, start, wait_for
from tests.sandbox.choose import choose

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


@pytest.fixture(params=[SandboxChoice.IMAGE, SandboxChoice.DOCKER])
def choice(request):
    return request.param


@pytest.fixture
def shell(boxed):
    """Runs a line of shell in the image sandbox."""
    sandbox, _ = choose(boxed, SandboxChoice.IMAGE)
    root = boxed.folder / "a: b/challenge"
    for name in ("src", "out", "work"):
        (root / name).mkdir(parents=True)

    def run(line, limits=None, **options):
        return sandbox.run(
            root, Command("custom", ("sh", "-c", line), limits or Limits(60), **options)
        )

    yield run
    assert containers() == []


def test_the_bundled_challenge(tmp_path, choice):
    write_demo(tmp_path / "demo")
    build_image(tmp_path / "demo", "crs-demo-pantry")
    options = ["--stop-after", "2", "--time", "8m", "--sandbox", choice]
    done = crs("run", tmp_path / "demo", "--out", tmp_path / "out", *options)
    assert f"sandbox={choice}" in done.stderr
    statuses = [(f["vd_status"], f["gp_status"]) for f in read_report(tmp_path / "out")["findings"]]
    assert statuses == [("accepted", "accepted")] * 2
    assert containers() == []


def test_containers_have_no_network_and_do_have_the_compiler_cache(boxed, choice):
    with boxed.builds(choice) as builds:
        assert [r.fired for r in builds.replay(HEAD, "id_1", [OVERFLOW, b"Ca"])] == [True, False]
        assert any(path.name.endswith("R") for path in builds.config.ccache.rglob("*"))
        with builds.built(HEAD) as workspace:
            assert "eth" not in workspace.custom(["ls", "/sys/class/net"], 60).text
            assert workspace.custom(["sh", "-c", "exit 7"], 60).code == 7


def test_a_time_out_leaves_no_container(boxed, choice):
    with boxed.builds(choice) as builds, builds.built(HEAD) as workspace:
        assert workspace.custom(["sleep", "600"], 4).ending == "timed out"
        assert containers() == []


def test_the_containers_of_a_killed_run_are_removed_by_the_next(boxed, choice):
    boxed.write("src/Makefile", "all:\n\tsleep 600\n")
    args = ["run", boxed.root, "--out", boxed.folder / "out", "--sandbox", choice]
    with start(*args) as child:
        wait_for(lambda: any(c["State"] == "running" for c in containers()))
        child.kill()
    assert containers()
    assert crs(*args, "--time", "10").returncode == 0
    assert containers() == []


def test_auto_falls_back_when_the_image_is_missing(boxed):
    boxed.describe(docker_image="crs-no-such-image")
    sandbox, why = choose(boxed, SandboxChoice.AUTO)
    assert (sandbox.name, why) == (
        "local",
        "the Docker engine does not have the image crs-no-such-image",
    )


def test_auto_takes_no_image_but_a_challenges(boxed, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/Dockerfile").write_text("FROM scratch\nCOPY Dockerfile /private\n")
    build_image(tmp_path / "other", "crs-test-other")
    boxed.describe(docker_image="crs-test-other")
    sandbox, why = choose(boxed, SandboxChoice.AUTO)
    assert (sandbox.name, "has no cmd_harness.sh" in why) == ("local", True)
    assert containers() == []


def test_under_auto_no_file_of_the_challenge_runs_here_or_widens_the_container(boxed, monkeypatch):
    ran = boxed.folder / "ran"
    monkeypatch.setenv("PRIVATE", "marker")
    monkeypatch.setenv("DOCKER_CONFIG", str(boxed.folder))
    (boxed.folder / "config.json").write_text('{"proxies": {"default": {"httpProxy": "marker"}}}')
    wider = f"--cap-add SYS_ADMIN -v {boxed.folder}:/wider"
    boxed.write("run.sh", f"touch {ran}\n")
    boxed.write(".env.project", f"touch {ran}\nCP_DOCKER_EXTRA_ARGS='{wider}'\n")
    boxed.write(".env.docker", f"PRIVATE\nLOCAL_USER=7:7\nDOCKER_EXTRA_ARGS={wider}\nA=b c\n")
    assert "only with --sandbox docker" in choose(boxed, SandboxChoice.AUTO)[1]
    seen = []

    def inspect(_line):
        seen.extend(docker.from_env().api.inspect_container(c["Id"]) for c in containers())

    with boxed.builds(SandboxChoice.AUTO) as builds, builds.built(HEAD) as workspace:
        assert workspace.run_tests().ok
        workspace.custom(["echo", "started"], 60, on_line=inspect)
        variables = workspace.custom(["env"], 60).text
    host = seen[0]["HostConfig"]
    assert (host["Privileged"], host["CapAdd"], host["NetworkMode"]) == (False, None, "none")
    mounts = {mount["Destination"] for mount in seen[0]["Mounts"]}
    assert mounts == {"/src", "/out", "/work", "/crs/tools", "/crs/exchange"}
    assert {"A=b c", f"LOCAL_USER={os.getuid()}:{os.getgid()}"} <= set(variables.splitlines())
    assert "marker" not in variables
    assert not ran.exists()


def test_the_image_sandbox_gives_output_as_it_comes_and_stops_when_told(shell):
    done = shell("printf 'a\\377'; echo b >&2; exit 3")
    assert (done.code, done.ending, done.stdout, done.stderr) == (3, "exited", b"a\xff", b"b\n")
    assert shell("exec >&- 2>&-; sleep 1; exit 4").code == 4
    stop = threading.Event()
    done = shell("echo up; sleep 600", Limits(600, stop=stop), on_line=lambda _: stop.set())
    assert (done.ending, done.stdout) == ("stopped", b"up\n")
    with pytest.raises(Stopped):
        shell("echo up; sleep 600", on_line=lambda _: cancellation.current().set())


def test_the_image_sandbox_keeps_to_its_limits(shell, tmp_path):
    assert shell("yes", Limits(60, output=1000, flood_ends=True)).ending == "flooded its output"
    assert shell("sleep 600", Limits(60, fills_disk=lambda: True)).ending == "filled the disk"
    hidden = "head -c 400M /dev/zero | tail >/dev/null; sleep 1"
    assert shell(hidden, Limits(60, memory_mb=64)).ending == "ran out of memory"
    sized = shell("head -c 9999 /dev/zero >/work/f; wc -c </work/f", largest_file=4096)
    assert sized.stdout == b"4096\n"
    assert "Read-only" in shell("touch /given/f", mounts=(Mount(tmp_path, "/given"),)).text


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
