"""The program as a user gets it: far from the checkout, with its own libraries, and not as root."""

import json
import pwd
import sys

import pytest

from bench.make import make
from tests.install.wheels import CHECKOUT, UV, build_wheel, freeze, output_of
from tests.java_kit import INJECTION, JavaKit
from tests.kit import Repo, read_report
from tests.scaffold.projects import CODE, SYSTEMS, plant, project
from tests.scheduler.cluster.local_cluster import ROOT, open_folder

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

# Root's own Python may lie in its home, where no other user can run it.
PYTHON = "/usr/bin/python3" if ROOT else sys.executable
NOBODY = pwd.getpwnam("nobody")
AS_USER = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []} if ROOT else {}
IMPORT_ALL = """
import crs, importlib, pkgutil
for module in pkgutil.walk_packages(crs.__path__, "crs."):
    if not module.name.endswith(("__main__", "migrations.env")):
        importlib.import_module(module.name)
"""


class Installed:
    def __init__(self, folder, source):
        self.venv, self.home = folder / "the venv", folder / "home"
        self.home.mkdir()
        output_of(UV, "venv", "--no-project", "--python", PYTHON, self.venv)
        # Copies, since a link would share its mode with the file in uv's cache.
        options = ["--link-mode", "copy", "--compile-bytecode", "--no-config"]
        output_of(UV, "pip", "install", "--python", self.venv, *options, source)
        (package,) = self.venv.glob("lib/*/site-packages/crs")
        freeze(package)

    def __call__(self, *args, program="crs"):
        if ROOT:
            output_of("chown", "-R", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}", self.home)
        env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        env |= {"CRS_VERIFY_FUZZ_TIME": "1", "CRS_MINIMISE_TIME": "3"}
        return output_of(self.venv / "bin" / program, *args, cwd=self.home, env=env, **AS_USER)

    def run(self, challenge, *options):
        """The commits for which the judge accepted a discovery and a patch."""
        out = challenge.with_name(f"{challenge.name}-out")
        self("run", challenge, "--out", out, "--sandbox", "local", "--time", "25m", *options)
        findings = read_report(out)["findings"]
        assert findings[0]["id"] in (out / "report.html").read_text()
        return {f["commit"] for f in findings if f["vd_status"] == f["gp_status"] == "accepted"}


def installed(source_in):
    with open_folder() as folder:
        try:
            yield Installed(folder, source_in(folder))
        finally:
            output_of("chmod", "-R", "u+w", folder)


@pytest.fixture(scope="module")
def wheel():
    """Built from the source archive, so that this too must be whole."""
    yield from installed(lambda folder: build_wheel(folder / "dist"))


@pytest.fixture(scope="module")
def git():
    """This has what is committed."""
    head = output_of("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
    yield from installed(lambda _: f"git+{CHECKOUT.as_uri()}@{head}")


@pytest.fixture(params=["wheel", "git"])
def crs(request):
    return request.getfixturevalue(request.param)


def test_every_module_loads_with_its_prompts_and_without_the_development_tools(crs):
    crs("-c", IMPORT_ALL, program="python")
    assert crs("--version").startswith("crs 0.")


def test_the_demo(crs):
    crs("demo", "example")
    assert len(crs.run(crs.home / "example", "--stop-after", "2")) == 2
    assert "2 scored" in crs("score", "asc", "example-out")


def test_a_real_project(crs):
    make("cjson", made := crs.home / "cjson")
    guilty = next(iter(json.loads((made / "bugs.json").read_text()).values()))
    pov = min((made / "private" / guilty / "inputs").glob("*/*"))
    # Checking its patch may turn up the other bugs too.
    assert guilty in crs.run(made / "challenge", "--pov", pov)


def test_a_java_challenge(wheel):
    java = JavaKit(wheel.home / "java")
    guilty = java.plant()
    (pov := java.folder / "pov").write_bytes(INJECTION)
    assert wheel.run(java.root, "--pov", pov) == {guilty}


def test_init(wheel):
    plant(repo := project(wheel.home))
    assert "Wrote own" in wheel("init", repo.path, "own")


def test_a_plain_repository_with_no_harness(crs):
    repo = Repo(crs.home / "bare")
    repo.commit(CODE | SYSTEMS["Make"])
    guilty = plant(repo)
    crs("run", repo.path, "--stop-after", "1")
    (finding,) = read_report(crs.home / "crs-out")["findings"]
    assert (finding["commit"], finding["patch_state"]) == (guilty, "verified")
    assert "Dismissed" in crs("dismiss", "crs-out", finding["id"], "--reason", "a trial")
