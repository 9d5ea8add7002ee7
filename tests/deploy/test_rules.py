"""The sandbox's rules for Compose files and their overrides."""

import re
import subprocess

import pytest

from tests.deploy import stack

VARIABLES = {
    "DOCKER_HOST": "tcp://dind:2375",
    "AIXCC_LITELLM_HOSTNAME": "http://litellm",
    "AIXCC_API_HOSTNAME": "http://iapi:8080",
    "AIXCC_CP_ROOT": "/cp_root",
    "AIXCC_CRS_SCRATCH_SPACE": "/crs_scratch",
    "LITELLM_KEY": "sk-1234",
}


def ours(**options):
    """The CRS's services, without the stand-ins for the organizers'."""
    services = stack.services("competition", **options)
    del services["dind"]
    return services


def test_every_service_of_ours_has_what_the_sandbox_asks():
    for name, service in ours().items():
        assert service["profiles"] == list(stack.PROFILES), name
        assert service["networks"] == ["crs-internal"], name
        assert re.fullmatch(r"ghcr\.io/aixcc-sc/[\w-]+/[\w-]+:v1\.0\.0", service["image"]), name
        assert service["restart"] == "always", name
        assert service["volumes"][0].split(":")[1] == "/crs_scratch", name
        assert service["healthcheck"]["test"][0] == "CMD", name


def test_workers_share_one_image_and_have_time_to_stop():
    workers = stack.workers(ours()).values()
    assert len({worker["image"] for worker in workers}) == 1
    for worker in workers:
        assert worker["environment"].items() >= VARIABLES.items()
        assert int(worker["stop_grace_period"].removesuffix("s")) > 35
        assert not worker["privileged"]


def test_each_image_is_built_once():
    services = stack.services("development").values()
    built = [service["image"] for service in services if "build" in service]
    assert sorted(built) == sorted({service["image"] for service in services})


def test_the_network_is_internal_and_the_dry_run_closes_the_other():
    assert stack.read("docker-compose.yaml", stack.laptop())["networks"]["crs-internal"]["internal"]
    networks = stack.read("docker-compose.yaml", {"OFFLINE": "true"})["networks"]
    assert all(network["internal"] for network in networks.values())


def test_host_ports_are_on_loopback():
    services = stack.services("development", variables=stack.laptop()).values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:8080:8080", "127.0.0.1:8081:80", "127.0.0.1:8082:8082"]


def test_the_env_file_selects_development_and_holds_no_secret():
    variables = stack.laptop()
    assert variables.pop("COMPOSE_PROFILES") == "development"
    text = (stack.ROOT / "docker-compose.yaml").read_text()
    for name in variables:
        assert not re.search("KEY|TOKEN|SECRET|PASSWORD", name)
        assert f"${{{name}" in text


def test_overrides_mount_only_the_two_volumes(profile):
    override = stack.read(stack.override_file(profile))
    assert sorted(override["volumes"]) == ["cp_root", "crs_scratch"]
    assert override["services"].keys() == stack.services(profile).keys()
    for name, service in stack.services(profile, overridden=True).items():
        assert not service.get("ports"), name
        assert set(service["volumes"]) <= {"cp_root:/cp_root", "crs_scratch:/crs_scratch"}, name
        assert service["labels"]["kompose.volume.storage-class-name"] == "rook-cephfs"


def test_the_organizers_daemon_can_get_the_image_back_from_ours():
    services = ours(overridden=True)
    daemons = {f"tcp://{name}:2375" for name in services if name.startswith("dind")}
    for worker in stack.workers(services).values():
        assert set(worker["environment"]["CRS_IMAGE_SOURCE"].split(",")) == daemons


def test_the_competition_can_set_every_variable():
    expected = {name: f"${{{name}:-{default}}}" for name, default in VARIABLES.items()}
    for name, service in ours(overridden=True).items():
        if not name.startswith("dind"):
            assert service["environment"].items() >= expected.items(), name


@pytest.mark.parametrize(
    ("own", "others", "seen"),
    [
        ("", "tcp://other", "tcp://theirs from tcp://other"),
        ("tcp://own", "", "tcp://own from tcp://theirs"),
        ("tcp://own", "tcp://other", "tcp://own from tcp://theirs,tcp://other"),
    ],
)
def test_a_worker_with_its_own_daemon_copies_the_image_from_the_organizers(own, others, seen):
    script = "echo $DOCKER_HOST from $CRS_IMAGE_SOURCE"
    output = subprocess.check_output(
        [stack.ROOT / "deploy/bin/crs-entrypoint", "/bin/sh", "-c", script],
        env={"DOCKER_HOST": "tcp://theirs", "NODE_DOCKER_HOST": own, "CRS_IMAGE_SOURCE": others},
        text=True,
    )
    assert output.strip() == seen
