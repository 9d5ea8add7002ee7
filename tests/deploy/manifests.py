"""Making the Kubernetes manifests as `make k8s` does, and reading them."""

import os
import shutil
import subprocess
import sys
from functools import cache

import yaml

from tests.deploy import stack

KOMPOSE = shutil.which(stack.ROOT / os.environ.get("KOMPOSE", ".tools/bin/kompose"))


@cache
def text(kompose, profile, **settings):
    command = [sys.executable, stack.ROOT / "deploy/manifests.py", kompose, profile, *settings]
    env = {"PATH": os.defpath, "OPENAI_API_KEY": "from-the-shell", **settings}
    return subprocess.check_output(command, env=env, text=True)


def parse(text):
    return list(filter(None, yaml.load_all(text, stack.Loader)))


def named(manifests, kind):
    return {m["metadata"]["name"]: m.get("spec") for m in manifests if m["kind"] == kind}


def pods(manifests):
    return {name: d["template"]["spec"] for name, d in named(manifests, "Deployment").items()}
