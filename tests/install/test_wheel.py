import os
import stat
import sys
import zipfile

import pytest

from tests.install.wheels import CHECKOUT, build_wheel, freeze, output_of

COPY_OUT = """
from pathlib import Path
from crs.build.workspace import sandbox_tools
from crs.platforms.registry import PLATFORMS
from crs.scaffold.demo import write_demo
write_demo(Path("made/demo"))
for platform in PLATFORMS:
    sandbox_tools.assemble(Path("made"), platform.toolchain)
print(sandbox_tools.__file__)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    with zipfile.ZipFile(build_wheel(tmp_path_factory.mktemp("dist"), "--wheel")) as archive:
        yield archive


def test_it_holds_every_tracked_file_of_the_package_and_nothing_beside_it(wheel):
    tracked = set(output_of("git", "ls-files", "crs", cwd=CHECKOUT).splitlines())
    assert "crs/scaffold/template/.env.project" in tracked
    assert tracked - set(wheel.namelist()) == set()
    assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"crs"}


def test_what_it_copies_out_is_usable_whatever_modes_the_installer_left(wheel, tmp_path):
    wheel.extractall(site := tmp_path / "site")
    freeze(site)
    env = {**os.environ, "PYTHONPATH": str(site)}
    assert str(site) in output_of(sys.executable, "-Bc", COPY_OUT, cwd=tmp_path, env=env)
    made = [path for path in (tmp_path / "made").rglob("*") if ".git" not in path.parts]
    assert [path for path in made if not path.lstat().st_mode & stat.S_IWUSR] == []
    scripts = [path for path in made if path.is_file() and path.read_bytes().startswith(b"#!")]
    assert {"run.sh", "cp_build", "replay", "boot"} <= {path.name for path in scripts}
    assert [path for path in scripts if not path.stat().st_mode & stat.S_IXOTH] == []
