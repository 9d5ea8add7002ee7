import shutil

import pytest

from crs.store.output_folder import claim
from tests.kit import SAFE, crs


def refusal(kit, *options, folder=None):
    done = crs("run", folder or kit.root, "--out", kit.folder / "out", *options)
    assert done.returncode == 2
    assert done.stdout == ""
    return done.stderr[done.stderr.index("crs: ") :]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--harness", "nope"], "no harness is called 'nope'; project.yaml lists harness (id_1)"),
        (["--pov", "missing.bin"], "--pov: cannot read missing.bin"),
        (["--pov", "/dev/zero"], "/dev/zero is larger than 2 MiB"),
        (["--time", "soon"], "--time: 'soon' is not a length of time"),
    ],
)
def test_bad_options(kit, options, message):
    kit.plant()
    assert message in refusal(kit, *options)
    assert not (kit.folder / "out").exists()


def test_bad_challenges(kit):
    kit.plant()
    assert "does not exist" in refusal(kit, folder=kit.folder / "missing")
    assert "has no project.yaml" in refusal(kit, folder=kit.root / "src")
    kit.describe(cp_sources={"lib": {"ref": "v9"}})
    assert "no branch, tag or commit called 'v9'" in refusal(kit)
    shutil.rmtree(kit.repo.path / ".git")
    assert "is not a git repository" in refusal(kit)
    kit.describe(language="cobol")
    assert "'cobol'" in refusal(kit)
    kit.describe(sanitizers={})
    assert "sanitizers is empty" in refusal(kit)
    assert not (kit.folder / "out").exists()


def test_output_folders_that_would_do_harm(kit):
    kit.plant()
    assert "inside the challenge" in refusal(kit, "--out", kit.root / "results")
    (kit.folder / "out/scratch").mkdir(parents=True)
    assert "holds scratch, which no run made" in refusal(kit)


def test_an_unreadable_workflow_database(kit):
    kit.plant()
    with claim(kit.folder / "out", kit.root) as folder:
        (folder.state / "workflows.sqlite").write_text("no database " * 100)
    assert "workflows.sqlite: file is not a database" in refusal(kit)


def test_a_head_that_does_not_build_and_is_then_fixed(kit):
    kit.repo.commit({"lib.c": "int handle( {\n"})
    message = refusal(kit)
    assert "does not build at its head" in message
    assert "lib.c:1:13: error" in message
    kit.repo.commit({"lib.c": SAFE})
    assert kit.run(b"harmless")[0].returncode == 0


def test_check_passes_a_good_challenge_and_explains_a_bad_one(kit):
    kit.plant()
    done = crs("check", kit.root)
    assert (done.returncode, "commits after the initial one: 3" in done.stdout) == (0, True)
    kit.write("src/test/cases", "Ca 1\n")
    extra = {"name": "other", "source": "src/harness.c", "binary": "out/other"}
    kit.describe(harnesses={**kit.project["harnesses"], "id_2": extra})
    done = crs("check", kit.root)
    assert done.returncode == 2
    assert "ok    harness harness" in done.stdout
    assert "FAIL  harness other: the build did not make out/other" in done.stdout
    assert "failed: Ca" in done.stdout


def test_doctor_on_this_machine_and_on_one_with_nothing(tmp_path):
    done = crs("doctor")
    assert (done.returncode, "Ready, with the local sandbox" in done.stdout) == (0, True)
    done = crs("doctor", env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "sudo apt-get install bubblewrap" in done.stdout


def test_demo_overwrites_nothing(tmp_path):
    (tmp_path / "mine").write_text("x")
    done = crs("demo", tmp_path)
    assert (done.returncode, [p.name for p in tmp_path.iterdir()]) == (2, ["mine"])
