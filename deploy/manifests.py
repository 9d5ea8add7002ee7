"""Print the Kubernetes manifests of a profile: Kompose's, with shared volumes and no key.

usage: manifests.py KOMPOSE PROFILE [NAME...]

Kompose writes the value of every variable into what it prints. So it is given only those of
`ALWAYS` and the NAMEs, and a pod reads each key from a Secret.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
ALWAYS = ("IMAGE_PREFIX", "RELEASE_TAG", "STORAGE_CLASS")
SECRET = "crs-keys"
KEY = re.compile(r"\w*(KEY|PASSWORD|TOKEN|SECRET)\w*")

Manifest = dict[str, Any]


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
    keys, others = [], []
    for variable in container.get("env", ()):
        if KEY.fullmatch(variable["name"]):
            # One with no default is a provider's, and the proxy does without that provider.
            keys.append(_from_secret(variable["name"], optional=not variable.get("value")))
        else:
            others.append(variable)
        if variable["name"] == "CRS_DATABASE_URL":
            keys.append(_from_secret("POSTGRES_PASSWORD", optional=False))
            variable["value"] = re.sub(r":[^:/]*@", ":$(POSTGRES_PASSWORD)@", variable["value"])
    # Kubernetes expands only the variables that come before.
    container["env"] = keys + others


def _from_secret(name: str, *, optional: bool) -> Manifest:
    reference = {"name": SECRET, "key": name, "optional": optional}
    return {"name": name, "valueFrom": {"secretKeyRef": reference}}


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
    yaml.safe_dump_all(manifests, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
