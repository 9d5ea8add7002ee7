"""The files, given to a real Compose and a real API server. `make test-cluster` runs these."""

import json
import os
import subprocess
import time

import pytest

from tests.deploy import manifests, stack
from tests.deploy import sandbox_template as template
from tests.deploy.control_plane import TOOLS, control_plane
from tests.deploy.manifests import named, parse
from tests.deploy.test_kompose import convert_alone
from tests.kit import wait_for

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not TOOLS.exists(), reason="run `make test-cluster`"),
]


def compose_config(folder, *args):
    command = [TOOLS / "docker-compose", *args, "config", "--format=json"]
    env = {"PATH": os.defpath, "PWD": str(folder)}
    return json.loads(subprocess.check_output(command, cwd=folder, env=env))["services"]


def mounts(service):
    return {each["target"]: (each["type"], each["source"]) for each in service["volumes"]}


def test_compose_needs_no_setting_and_mounts_the_checkouts_folders():
    services = compose_config(stack.ROOT)
    assert services.keys() == stack.services("development").keys()
    folders = {f"/{name}": ("bind", str(stack.ROOT / name)) for name in ("cp_root", "crs_scratch")}
    assert mounts(services["triage"]) == mounts(services["postgres"]) == folders
    assert mounts(services["dind"])["/crs_scratch"] == folders["/crs_scratch"]


@pytest.mark.parametrize("overridden", [False, True])
def test_the_other_tests_read_the_files_as_compose_does(profile, overridden):
    files = ["-f", "docker-compose.yaml", *["-f", stack.override_file(profile)] * overridden]
    real = compose_config(stack.ROOT, f"--env-file={os.devnull}", f"--profile={profile}", *files)
    ours = stack.services(profile, overridden=overridden)
    assert real.keys() == ours.keys()
    for name, service in real.items():
        variables = {key: value.replace("$$", "$") for key, value in service["environment"].items()}
        assert variables == {k: str(v or "") for k, v in ours[name]["environment"].items()}, name
        sources = [("volume", each.split(":")[0]) for each in ours[name].get("volumes", ())]
        assert sorted(mounts({"volumes": [], **service}).values()) == sorted(sources), name
    assert stack.totals(real, "reservations") == tuple(
        map(pytest.approx, stack.totals(ours, "reservations"))
    )


def test_compose_takes_each_override_of_the_organizers_repository(tmp_path):
    assert template.install(template.write(tmp_path)).returncode == 0
    for name in template.OVERRIDES:
        profile = "competition" if "competition" in name else "development"
        services = compose_config(tmp_path, f"--profile={profile}", "-fcompose.yaml", f"-f{name}")
        assert services.keys() > stack.services("competition").keys()
        assert "crs" not in services
        if name.startswith("kompose"):
            deployed = {key: s for key, s in services.items() if s.get("deploy")}
            stack.assert_nodes_filled(*stack.totals(deployed, "reservations"))


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    capacity = {"cpu": stack.NODE_CPUS, "memory": stack.NODE_BYTES, "pods": 110}
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as kubectl:
        nodes = [
            {"apiVersion": "v1", "kind": "Node", "status": {"capacity": capacity}}
            | {"metadata": {"name": name, "labels": {"node": name}}}
            for name in ("node1", "node2", "node3")
        ]
        kubectl.apply(nodes)
        yield kubectl


def shared_volume(name):
    spec = {
        "storageClassName": "rook-cephfs",
        "accessModes": ["ReadWriteMany"],
        "capacity": {"storage": "1Ti"},
        "hostPath": {"path": f"/{name}"},
    }
    metadata = {"name": name}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}


def test_every_pod_is_placed_and_the_loader_is_replaced(kubectl, kompose, profile, request):
    converted = parse(manifests.text(kompose, profile))
    space = request.node.callspec.id
    here = f"--namespace={space}"
    services = stack.services(profile)
    wanted = sorted(
        (name, stack.node_of(service))
        for name, service in services.items()
        for _ in range(service["deploy"]["replicas"])
    )

    def placed():
        time.sleep(1)
        pods = kubectl.get("pods", here)
        names = (pod["metadata"]["labels"]["io.kompose.service"] for pod in pods)
        return sorted(zip(names, (pod["spec"].get("nodeName", "") for pod in pods), strict=True))

    kubectl("create", "namespace", space)
    kubectl.apply([shared_volume(f"{space}-{number}") for number in range(2)])
    try:
        kubectl.apply(converted, here)
        wait_for(lambda: placed() == wanted)
        for name, policy in named(kubectl.get("networkpolicies", here), "NetworkPolicy").items():
            assert policy == named(converted, "NetworkPolicy")[name]
        if "load-cp-images" in services:
            loader = "--selector=io.kompose.service=load-cp-images"
            assert "deleted" in kubectl.run("delete", "pods", loader, "--force", here).stdout
            wait_for(lambda: placed() == wanted)
    finally:
        # The next manifest needs the nodes.
        kubectl.run("delete", "deployments,replicasets,pods", "--all", "--force", here)


def test_the_api_server_takes_the_compose_file_alone(kubectl, kompose, profile, tmp_path):
    converted = convert_alone(kompose, profile, tmp_path)
    assert kubectl.apply(converted, "--dry-run=server").count("created") == len(converted)
