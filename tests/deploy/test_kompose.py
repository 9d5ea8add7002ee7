"""What the real Kompose makes of the files. `make k8s` installs it and runs these."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import yaml

from tests.deploy import stack

KOMPOSE = shutil.which(stack.ROOT / os.environ.get("KOMPOSE", ".tools/bin/kompose"))
VALIDATOR = stack.ROOT / ".tools/kubernetes/bin/kubernetes-validate"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not KOMPOSE, reason="Kompose is not installed: run `make k8s`"),
]


@pytest.fixture(params=stack.PROFILES)
def profile(request):
    return request.param


def convert(folder, profile):
    command = [sys.executable, stack.ROOT / "deploy/manifests.py", KOMPOSE, profile]
    env = {"PATH": os.defpath, "OPENAI_API_KEY": "from-the-shell"}
    (path := folder / "manifests.yaml").write_bytes(subprocess.check_output(command, env=env))
    subprocess.run([VALIDATOR, "--strict", path], check=True)
    assert "from-the-shell" not in path.read_text()
    return list(yaml.safe_load_all(path.read_text()))


def named(manifests, kind):
    return {m["metadata"]["name"]: m["spec"] for m in manifests if m["kind"] == kind}


def requests(manifests):
    pods = [(1, pod) for pod in named(manifests, "Pod").values()]
    pods += [
        (d["replicas"], d["template"]["spec"]) for d in named(manifests, "Deployment").values()
    ]
    cpus, memory = Counter(), Counter()
    for replicas, pod in pods:
        affinity = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        (node,) = affinity["nodeSelectorTerms"][0]["matchExpressions"][0]["values"]
        wanted = pod["containers"][0]["resources"]["requests"]
        cpus[node] += replicas * float(str(wanted["cpu"]).replace("m", "e-3"))
        memory[node] += replicas * stack.size(wanted["memory"])
    return cpus, memory


def test_the_compose_file_converts_alone(tmp_path, profile):
    """In a folder with no `.env`, which some releases would read."""
    shutil.copy(stack.ROOT / "docker-compose.yaml", tmp_path)
    command = [KOMPOSE, "convert", "--stdout", "--profile", profile, "-f", "docker-compose.yaml"]
    text = subprocess.check_output(command, cwd=tmp_path, env={"PATH": os.defpath})
    stack.assert_nodes_filled(*requests(list(filter(None, yaml.safe_load_all(text)))))


def test_the_overrides_convert(tmp_path, profile):
    manifests = convert(tmp_path, profile)
    stack.assert_nodes_filled(*requests(manifests))
    assert sorted(named(manifests, "PersistentVolumeClaim")) == ["cp-root", "crs-scratch"]
    assert named(manifests, "Service").keys() >= {"postgres", "dind", "dind-node2", "dind-node3"}
    postgres = named(manifests, "Deployment")["postgres"]
    assert (postgres["replicas"], postgres["strategy"]["type"]) == (1, "Recreate")
