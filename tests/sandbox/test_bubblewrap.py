import socket
import uuid

import pytest

from crs.domain import HEAD, BuildSpec, SandboxChoice
from crs.errors import BadInput, BrokenEnvironment
from tests.kit import processes_naming, snapshot, wait_for
from tests.sandbox.choose import choose


def test_it_has_what_the_image_would(kit):
    kit.plant()
    kit.write(".env.docker", "# a comment\nCP_BASE_EXTRA_CFLAGS=-DA -DB\n")
    script = """set -eu
        echo "$SRC $OUT $WORK $PWD $CC [$LOCAL_USER] $CP_BASE_EXTRA_CFLAGS"
        test -f "$LIB_FUZZING_ENGINE"
        echo 'echo $CC' | envsubst | sudo -E tee /usr/local/sbin/container_scripts/cp_x.gen
        sudo chown root:root /work
        git -C /src/lib status --short; git -C /src/lib rev-parse HEAD"""
    parent = kit.repo.git("rev-parse", "HEAD~")
    with kit.builds() as builds, builds.built(BuildSpec(source="lib", commit=parent)) as workspace:
        done = workspace.custom(["bash", "-c", script], 60)
    assert done.text.splitlines() == [
        "/src /out /work /work clang [] -DA -DB",
        "echo clang",
        parent,
    ]


def test_it_reaches_no_network_file_or_variable_of_the_host(kit, tmp_path, monkeypatch):
    kit.plant()
    monkeypatch.setenv("LITELLM_KEY", "marker-key")
    (tmp_path / "private").write_text("marker-file")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"""
            echo hello >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}
            cat {tmp_path}/private; env; touch {tmp_path}/written; echo ran"""
        with kit.builds() as builds, builds.built(HEAD) as workspace:
            done = workspace.custom(["bash", "-c", script], 60)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "ran" in done.text
    assert "marker" not in done.text
    assert not (tmp_path / "written").exists()


def test_hooks_and_settings_of_the_repository_never_run_on_the_host(kit, tmp_path):
    kit.repo.commit({".gitattributes": "* filter=mark diff=mark\n"})
    guilty = kit.plant()
    mark = f"touch {tmp_path}/ran"
    for name in ("core.fsmonitor", "filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv"):
        kit.repo.git("config", name, mark)
    for hook in ("post-checkout", "post-index-change"):
        kit.write(f"src/lib/.git/hooks/{hook}", f"#!/bin/sh\n{mark}\n")
        (kit.root / "src/lib/.git/hooks" / hook).chmod(0o755)
    with kit.builds() as builds:
        assert builds.challenge.warnings() == []
        assert builds.build(BuildSpec(source="lib", commit=guilty)).ok
        assert guilty not in builds.challenge.sources["lib"].blame("lib.c")
    assert not (tmp_path / "ran").exists()


def test_links_in_the_challenge_lead_nowhere(kit, tmp_path):
    kit.plant()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/file").write_text("precious")
    for name in ("blob", ".blob", "index-0", "work/tmp_blob"):
        (kit.root / name).symlink_to(tmp_path / "mine/file")
    (kit.root / "out").rmdir()
    for name in ("exchange", ".exchange", "scripts", "out"):
        (kit.root / name).symlink_to(tmp_path / "mine")
    before = snapshot(tmp_path / "mine")
    with kit.builds() as builds:
        assert all(r.clean for n in (1, 2) for r in builds.replay(HEAD, "id_1", [b"a"] * n))
    assert snapshot(tmp_path / "mine") == before
    (kit.root / ".env.docker").symlink_to(tmp_path / "mine/file")
    with pytest.raises(BadInput, match="outside the challenge"):
        kit.open()


def test_a_build_that_hangs_is_ended_with_all_that_it_started(kit):
    kit.plant()
    word = uuid.uuid4().hex
    kit.write(
        "container_scripts/cp_build",
        f"#!/bin/sh\nsetsid sh -c 'sleep 600; : {word}' &\nsleep 600\n",
    )
    with kit.builds(build_timeout=1) as builds:
        assert "timed out" in builds.build(HEAD).problem
    wait_for(lambda: not processes_naming(word))


def test_auto_says_why_it_is_not_docker(kit):
    kit.plant()
    sandbox, why = choose(kit, SandboxChoice.AUTO)
    assert sandbox.name == "local"
    assert "no Docker engine answers" in why
    for choice in (SandboxChoice.IMAGE, SandboxChoice.DOCKER):
        with pytest.raises(BrokenEnvironment, match="no Docker engine answers"):
            choose(kit, choice)
