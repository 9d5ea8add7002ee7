"""A stand-in for `kompose convert`, for the keys that our files use.

It is modelled on release 1.33.0, and keeps the habits that the files must work around: it writes
out every variable, ignores `internal`, makes a bare Pod of a service that may exit, and makes a
ConfigMap of a folder that holds a file. `test_kompose.py` compares it with the real one.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

import yaml

from tests.deploy import stack


def install(folder):
    """The path of a program that runs this."""
    program = folder / "kompose"
    command = shlex.join(["env", f"PYTHONPATH={stack.ROOT}", sys.executable, "-m", __name__])
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    return program


def manifest(kind, name, **rest):
    version = "apps/v1" if kind == "Deployment" else "v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **rest}


def storage(name, service, number, mount):
    """A pod's volume, and the manifest behind it."""
    source, labels = mount.split(":")[0], service.get("labels", {})
    if "/" not in source:
        claim = source.replace("_", "-")
    elif any(path.is_file() for path in Path(source).glob("*")):
        name = f"{name}-cm{number}"
        return {"name": name, "configMap": {"name": name}}, manifest("ConfigMap", name)
    else:
        claim = f"{name}-claim{number}"
    size = labels.get("kompose.volume.size", "100Mi")
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    if storage_class := labels.get("kompose.volume.storage-class-name"):
        spec["storageClassName"] = storage_class
    volume = {"name": claim, "persistentVolumeClaim": {"claimName": claim}}
    return volume, manifest("PersistentVolumeClaim", claim, spec=spec)


def ports(service):
    """Pairs of the Service's port and the container's."""
    pairs = [tuple(map(int, each.split(":")[-2:])) for each in service.get("ports") or ()]
    published = {f"{inner}/tcp" for _, inner in pairs}
    exposed = (each for each in service.get("expose", ()) if each not in published)
    return pairs + [(int(each.removesuffix("/tcp")),) * 2 for each in exposed]


def container(name, service):
    command, resources = service.get("command", []), service["deploy"]["resources"]
    variables = sorted(service["environment"].items())
    made = {
        "name": name,
        "image": service["image"],
        "args": shlex.split(command) if isinstance(command, str) else command,
        "env": [{"name": key} | ({"value": str(v)} if v else {}) for key, v in variables],
        "ports": [{"containerPort": inner} for _, inner in ports(service)],
        "resources": {
            ours: {"cpu": resources[key]["cpus"], "memory": stack.size(resources[key]["memory"])}
            for ours, key in (("requests", "reservations"), ("limits", "limits"))
        },
    }
    if service.get("privileged"):
        made["securityContext"] = {"privileged": True}
    if check := service.get("healthcheck"):
        made["livenessProbe"] = {"exec": {"command": check["test"][1:]}}
    return made


def convert(name, service):
    selector, labels = {"io.kompose.service": name}, service.get("labels", {})
    node = {"key": "node", "operator": "In", "values": [stack.node_of(service)]}
    terms = {"nodeSelectorTerms": [{"matchExpressions": [node]}]}
    pod = {
        "containers": [main := container(name, service)],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}},
    }
    if image := labels.get("kompose.init.containers.image"):
        command = yaml.safe_load(labels["kompose.init.containers.command"])
        first = labels["kompose.init.containers.name"]
        pod["initContainers"] = [{"name": first, "image": image, "command": command}]
    for number, mount in enumerate(service.get("volumes", ())):
        volume, backing = storage(name, service, number, mount)
        pod.setdefault("volumes", []).append(volume)
        place = {"name": volume["name"], "mountPath": mount.split(":")[1]}
        main.setdefault("volumeMounts", []).append(place)
        yield backing
    if pairs := ports(service):
        served = [{"name": str(outer), "port": outer, "targetPort": to} for outer, to in pairs]
        yield manifest("Service", name, spec={"selector": selector, "ports": served})
    if service["restart"] != "always":
        yield manifest("Pod", name, spec=pod)
        return
    spec = {
        "replicas": service["deploy"]["replicas"],
        "selector": {"matchLabels": selector},
        "strategy": {"type": "Recreate" if "volumes" in pod else "RollingUpdate"},
        "template": {"metadata": {"labels": selector}, "spec": pod},
    }
    yield manifest("Deployment", name, spec=spec)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--profile")
    parser.add_argument("-f", action="append", type=os.path.abspath)
    options, _ = parser.parse_known_args()
    # Releases from 1.36.0 on read `.env`.
    variables = (stack.laptop() if Path(".env").exists() else {}) | dict(os.environ)
    manifests = {}
    for name, service in stack.merged(options.f, options.profile, variables).items():
        for each in convert(name, service):
            manifests.setdefault((each["kind"], each["metadata"]["name"]), each)
    yaml.safe_dump_all(manifests.values(), sys.stdout)
