"""Make the claims in a file of manifests ReadWriteMany: pods on three nodes mount each."""

import sys
from pathlib import Path

import yaml

path = Path(sys.argv[1])
manifests = [manifest for manifest in yaml.safe_load_all(path.read_text()) if manifest]
for manifest in manifests:
    if manifest["kind"] == "PersistentVolumeClaim":
        manifest["spec"]["accessModes"] = ["ReadWriteMany"]
path.write_text(yaml.safe_dump_all(manifests))
