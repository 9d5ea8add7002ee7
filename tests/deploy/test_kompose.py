"""What Kompose makes of the files. `make k8s` installs the real one, and runs these with it."""

import os
import shutil
import subprocess
from collections import Counter

import pytest

from tests.deploy import manifests, stack
from tests.deploy.manifests import named, parse, pods


def requests(converted):
    cpus, memory = Counter(), Counter()
    for deployment in named(converted, "Deployment").values():
        replicas, pod = deployment["replicas"], deployment["template"]["spec"]
        affinity = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        (node,) = affinity["nodeSelectorTerms"][0]["matchExpressions"][0]["values"]
        wanted = pod["containers"][0]["resources"]["requests"]
        cpus[node] += replicas * float(str(wanted["cpu"]).replace("m", "e-3"))
        memory[node] += replicas * stack.size(wanted["memory"])
    return cpus, memory


def convert_alone(kompose, profile, folder, **variables):
    """Beside the checkout's two folders, and without `.env`, which some releases would read."""
    shutil.copy(stack.ROOT / "docker-compose.yaml", folder)
    for name in ("cp_root", "crs_scratch"):
        (folder / name).mkdir()
        shutil.copy(stack.ROOT / name / ".gitignore", folder / name)
    command = [kompose, "convert", "--stdout", "--profile", profile, "-f", "docker-compose.yaml"]
    env = {"PATH": os.defpath, **variables}
    return parse(subprocess.check_output(command, cwd=folder, env=env, text=True))


def assert_whole_stack(converted, profile):
    stack.assert_nodes_filled(*requests(converted))
    # Nothing starts a bare Pod again, so each service must be a Deployment.
    assert pods(converted).keys() == stack.services(profile).keys()
    claims = named(converted, "PersistentVolumeClaim")
    sizes = {name: claim["resources"]["requests"]["storage"] for name, claim in claims.items()}
    assert sizes == {"cp-root": "1Ti", "crs-scratch": "1Ti"}
    for name, pod in pods(converted).items():
        assert all("persistentVolumeClaim" in volume for volume in pod.get("volumes", ())), name
    services = named(converted, "Service")
    assert services.keys() >= {"postgres", "dind", "dind-node2", "dind-node3"}
    for name, service in services.items():
        # The API server refuses a port that is listed twice.
        assert max(Counter(port["port"] for port in service["ports"]).values()) == 1, name
    postgres = named(converted, "Deployment")["postgres"]
    assert (postgres["replicas"], postgres["strategy"]["type"]) == (1, "Recreate")


def test_the_compose_file_converts_alone(kompose, profile, tmp_path):
    assert_whole_stack(convert_alone(kompose, profile, tmp_path), profile)


def test_a_folder_in_the_place_of_a_volume_would_be_a_config_map(kompose, tmp_path):
    assert named(
        convert_alone(kompose, "competition", tmp_path, CP_ROOT_DIR="./cp_root"), "ConfigMap"
    )


def test_the_overrides_convert(kompose, profile):
    text = manifests.text(kompose, profile)
    assert "from-the-shell" not in text
    assert_whole_stack(parse(text), profile)


@pytest.mark.slow
@pytest.mark.skipif(not manifests.KOMPOSE, reason="Kompose is not installed: run `make k8s`")
def test_the_stand_in_agrees_with_kompose(stand_in, profile):
    def outline(kompose):
        converted = parse(manifests.text(kompose, profile))
        names = {(each["kind"], each["metadata"]["name"]) for each in converted}
        containers = {name: pod["containers"][0] for name, pod in pods(converted).items()}
        variables = {name: [v["name"] for v in c["env"]] for name, c in containers.items()}
        return names, variables, named(converted, "NetworkPolicy")

    assert outline(stand_in) == outline(manifests.KOMPOSE)
