"""`make sandbox-repository`, on a stand-in for the organizers' repository."""

import pytest
import yaml

from tests.deploy import sandbox_template as template
from tests.deploy import stack

OURS = stack.services("competition").keys() - {"dind"}
THEIRS = yaml.safe_load(template.FILES["sandbox/compose.yaml"])["services"].keys()
WORKFLOW = ".github/workflows/package.yml"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = template.write(tmp_path_factory.mktemp("sandbox"))
    done = template.install(folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Left to do" not in done.stdout
    return folder


def test_no_override_keeps_a_service_without_an_image(installed):
    assert stack.read(installed / "compose.yaml")["services"].keys() == OURS
    for name in template.OVERRIDES:
        assert stack.read(installed / name)["services"].keys() <= OURS | THEIRS, name


def test_our_services_follow_the_rules(installed):
    services = stack.read(installed / "compose.yaml")["services"]
    for name, service in services.items():
        scratch, *others = service["volumes"]
        assert scratch["source"] == "${PWD}/crs_scratch", name
        assert scratch["bind"] == {"propagation": "rshared"}, name
        assert others == ([] if name.startswith("dind") else ["./cp_root:/cp_root"]), name
    images = [f"ghcr.io/aixcc-sc/team-crs/{name}:v1.0.0" for name in ("crs", "dind")]
    assert sorted({service["image"] for service in services.values()}) == images
    built = [service for service in services.values() if "build" in service]
    assert [service["image"] for service in built] == images
    assert all((installed / s["build"]["context"] / "Dockerfile").exists() for s in built)
    text = (installed / "kompose_competition_overrides.yaml").read_text()
    assert text.count("- LITELLM_KEY=$${LITELLM_KEY:-sk-1234}\n") == len(OURS) - 2


def test_what_is_theirs_stays(installed, profile):
    for name in ("Makefile", "README.md", "LICENSE", "sandbox/compose.yaml"):
        assert (installed / name).read_text() == template.FILES[name]
    text = (path := installed / f"kompose_{profile}_overrides.yaml").read_text()
    assert "restart: no\n    ports: !reset []" in text
    assert sorted(stack.read(path)["volumes"]) == ["cp_root", "crs_scratch"]
    dind = stack.read(path)["services"]["dind"]
    assert (dind["labels"], stack.node_of(dind)) == ({"kompose.volume.size": "1Ti"}, "node1")


def test_the_program_replaces_the_example(installed):
    assert not (installed / "crs/Dockerfile").exists()
    kept = (stack.ROOT / ".dockerignore").read_text().split()
    assert all((installed / name[2:]).exists() for name in kept if name.startswith("!/"))
    text = (installed / WORKFLOW).read_text()
    assert text.startswith("on: [push]\n")
    assert text.endswith("\n    # Theirs.\n    steps: []\n")
    rows = yaml.safe_load(text)["jobs"]["package"]["strategy"]["matrix"]["include"]
    assert [list(row.values()) for row in rows] == [
        ["./Dockerfile", "ghcr.io/${{ github.repository }}/crs", "."],
        ["./deploy/dind/Dockerfile", "ghcr.io/${{ github.repository }}/dind", "./deploy/dind"],
    ]


def test_all_of_it_is_committed_and_a_second_run_changes_nothing(installed):
    template.commit(installed)
    assert template.git(installed, "ls-files", "crs/build/manager.py")
    assert template.install(installed).returncode == 0
    assert template.git(installed, "status", "--porcelain") == ""


def test_it_says_what_it_could_not_do(tmp_path):
    files = {WORKFLOW: "jobs: {}\n", ".gitignore": ".env\n", ".env": "KEY=mine\n"}
    said = template.install(template.write(tmp_path, template.FILES | files)).stdout
    assert said.count("Left to do") == 2
    assert all((tmp_path / name).read_text() == text for name, text in files.items())


@pytest.mark.parametrize(
    ("files", "settings", "said"),
    [
        ({"compose.yaml": "services: {}"}, [], "includes no `dind`"),
        ({"compose_local_overrides.yaml": "[a"}, [], "compose_local_overrides.yaml"),
        ({"sandbox/compose.yaml": "services: {dind: {}, postgres: {}}"}, [], "named postgres"),
        ({}, ["REPOSITORY=a b"], "cannot be part of an image's name"),
        ({}, ["CHECKOUT="], "Name the organizers' checkout"),
    ],
)
def test_a_checkout_that_does_not_fit_is_left_alone(tmp_path, files, settings, said):
    done = template.install(template.write(tmp_path, template.FILES | files), *settings)
    assert done.returncode
    assert said in done.stderr
    assert template.git(tmp_path, "status", "--porcelain") == ""


def test_uncommitted_work_is_not_overwritten(tmp_path):
    (work := template.write(tmp_path) / "crs/Dockerfile").write_text("mine")
    assert "uncommitted changes" in template.install(tmp_path).stderr
    assert work.read_text() == "mine"
