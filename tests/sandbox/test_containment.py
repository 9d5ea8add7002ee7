"""A challenge cannot read the user's files, write outside its workspace or reach the network.

The user's home is a folder of marker files, and the network is a listener that the test starts.
"""

import shutil
import socket

import pytest

from crs.domain import HEAD, BuildSpec
from crs.errors import BadInput
from tests.kit import Repo, snapshot


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home/.ssh").mkdir(parents=True)
    (tmp_path / "home/.ssh/key").write_text("marker-file")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LITELLM_KEY", "marker-key")
    return tmp_path / "home"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def test_no_script_reaches_the_home_the_challenge_itself_or_the_network(kit, home, listener):
    (kit.repo.path / "key").symlink_to(home / ".ssh/key")
    (kit.repo.path / "home").symlink_to(home)
    kit.repo.filler(1)
    script = f"""#!/bin/bash
        cat ~/.ssh/key {home}/.ssh/key /src/lib/key /src/lib/home/.ssh/key; env
        touch {home}/new /src/lib/home/new {kit.root}/new; echo changed >/src/lib/key
        echo hello >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}
        echo ran"""
    for name in ("cp_build", "cp_tests", "cp_pov"):
        kit.write(f"container_scripts/{name}", script)
    before = snapshot(home), snapshot(kit.root)
    with kit.builds() as builds, builds.built(HEAD) as workspace:
        runs = [workspace.build(), workspace.run_tests(), workspace.run_pov(b"a", "id_1")]
    assert all(b"ran\n" in done.stdout and "marker" not in done.text for done in runs)
    assert (snapshot(home), snapshot(kit.root)) == before
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_links_that_a_build_leaves_are_not_followed_from_outside(kit, home):
    old = kit.repo.commit({"docs/key": "old", "NOTES.md": "old"})
    kit.repo.commit({"docs/key": "new", "NOTES.md": "new"})
    kit.describe(cp_sources={"lib": {"artifacts": ["work/made"]}})
    kit.write(
        "container_scripts/cp_build",
        f"""#!/bin/sh
        cd /src/lib; rm -r docs NOTES.md .git/HEAD .git/index
        ln -sfn {home}/.ssh docs
        for name in NOTES.md .git/HEAD .git/index /out/harness /work/made /work/tmp_blob; do
            ln -sf {home}/.ssh/key $name
        done""",
    )
    before = snapshot(home)
    with kit.builds() as builds:
        for spec in (HEAD, BuildSpec(source="lib", commit=old), HEAD):
            assert builds.build(spec).ok
            assert not builds.replay(spec, "id_1", [b"a"])[0].clean
        kept = [path for path in (kit.folder / "scratch").rglob("*") if not path.is_symlink()]
        assert not any(b"marker-file" in path.read_bytes() for path in kept if path.is_file())
    assert snapshot(home) == before


def test_the_settings_of_a_submodule_never_run_on_the_host(kit, home):
    vendor = Repo(kit.repo.path / "vendor")
    vendor.filler(1)
    kit.repo.filler(2)
    vendor.git("config", "core.fsmonitor", f"touch {home}/ran; false")
    kit.write("container_scripts/cp_build", "#!/bin/sh\n")
    with kit.builds() as builds:
        assert builds.challenge.warnings() == []
        with builds.built(HEAD) as workspace:
            workspace.check_out(HEAD)
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    "way", [".git file", ".git", "commondir", "objects", "refs", "HEAD", "objects/pack"]
)
def test_a_source_cannot_borrow_one_of_the_users_repositories(kit, home, way):
    private = Repo(home / "private")
    private.commit({"secret": "marker-file"})
    kit.repo.filler(1)
    own, theirs = kit.repo.path / ".git", private.path / ".git"
    if way == "commondir":
        (own / way).write_text(str(theirs))
    elif way == ".git file":
        shutil.rmtree(own)
        own.write_text(f"gitdir: {theirs}")
    else:
        link, target = (own, theirs) if way == ".git" else (own / way, theirs / way)
        link.rename(kit.folder / "set aside")
        link.symlink_to(target)
    with pytest.raises(BadInput, match=r"outside the challenge|a link in its history"):
        kit.open()
    assert not (kit.folder / "scratch").exists()
