"""Print the Kubernetes manifests of a profile: Kompose's, made fit to apply.

usage: manifests.py KOMPOSE PROFILE [NAME...]

Kompose writes the value of every variable into what it prints. So it is given only those of
`ALWAYS` and the NAMEs, and a pod reads each key from a Secret. The claims become shared, and
NetworkPolicies take the place of the internal network.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import yaml
from network_policies import Manifest, network_policies

ROOT = Path(__file__).resolve().parents[1]
ALWAYS = ("IMAGE_PREFIX", "RELEASE_TAG", "STORAGE_CLASS")
SECRET = "crs-keys"
KEY = re.compile(r"\w*(KEY|PASSWORD|TOKEN|SECRET)\w*(?<!_FILE)")


def convert(kompose: str, profile: str, names: Iterable[str]) -> list[Manifest]:
    env = {name: os.environ[name] for name in ("PATH", *ALWAYS, *names) if name in os.environ}
    command = [Path(kompose).absolute(), "convert", "--stdout", "--profile", profile]
    # In a folder with no `.env`, which holds a laptop's sizes.
    with tempfile.TemporaryDirectory() as folder:
        for name in ("docker-compose.yaml", f"kompose/kompose_{profile}_overrides.yaml"):
            command += ["-f", Path(shutil.copy(ROOT / name, folder)).name]
        done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{kompose} exited with code {done.returncode}")
    return [manifest for manifest in yaml.safe_load_all(done.stdout) if manifest]


def read_keys_from_secret(container: Manifest) -> None:
    for variable in container.get("env", ()):
        if KEY.fullmatch(name := variable["name"]):
            # A service does without a key that has no default.
            reference = {"name": SECRET, "key": name, "optional": not variable.pop("value", "")}
            variable["valueFrom"] = {"secretKeyRef": reference}


def with_route_out(names: Iterable[str]) -> set[str]:
    """The services that Compose lets out of the stack."""
    if "OFFLINE" in names and os.environ.get("OFFLINE") == "true":
        return set()
    services = yaml.safe_load((ROOT / "docker-compose.yaml").read_text())["services"]
    return {name for name, service in services.items() if "outside" in service["networks"]}


def main(kompose: str, profile: str, *names: str) -> None:
    for name in filter(KEY.fullmatch, names):
        sys.exit(f"{name} is not written into a manifest; put it in the Secret {SECRET}")
    manifests = convert(shutil.which(kompose) or kompose, profile, names)
    for manifest in manifests:
        spec = manifest.get("spec", {})
        if manifest["kind"] == "PersistentVolumeClaim":
            # Pods on three nodes mount each.
            spec["accessModes"] = ["ReadWriteMany"]
        # The organizers take no Secret of ours, and fill in their own key after the conversion.
        if profile != "competition":
            for container in spec.get("template", manifest).get("spec", {}).get("containers", ()):
                read_keys_from_secret(container)
    if profile == "competition":
        # The organizers bring their own loader, and say only later where their servers are.
        policies = network_policies(manifests, guests={"dind": ["load-cp-images"]})
    else:
        policies = network_policies(manifests, may_leave=with_route_out(names))
    # The policies come first, so that no pod starts unguarded.
    yaml.safe_dump_all([*policies, *manifests], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
