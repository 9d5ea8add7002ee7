"""Nothing from the shell reaches a manifest unasked, and no key does.

A stand-in converts the real files. Like Kompose, it writes out each variable that it can see.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.deploy import stack

STAND_IN = f"""#!{sys.executable}
import os, sys, yaml
sys.path.insert(0, {str(stack.ROOT)!r})
from tests.deploy import stack
variables = (stack.laptop() if os.path.exists(".env") else {{}}) | dict(os.environ)
manifests = [{{"kind": "PersistentVolumeClaim", "spec": {{}}}}]
for name, s in stack.services(sys.argv[4], overridden=True, variables=variables).items():
    env = [{{"name": key, "value": value}} for key, value in sorted(s["environment"].items())]
    pod = {{"spec": {{"containers": [{{"name": name, "env": env}}]}}}}
    shape = {{"spec": {{"template": pod}}}} if s["restart"] == "always" else pod
    manifests.append({{"kind": "Workload", "rest": {{**s, "environment": None}}, **shape}})
yaml.safe_dump_all(manifests, sys.stdout)
"""
FILES = ("docker-compose.yaml", *map(stack.override_file, stack.PROFILES))
NAMES = {n for name in FILES for n in re.findall(r"\$\{(\w+)", (stack.ROOT / name).read_text())}


@pytest.fixture
def make(tmp_path):
    """The real recipe, in a shell that exports every variable of the files."""
    (tmp_path / "kompose").write_text(STAND_IN)
    (tmp_path / "kompose").chmod(0o755)
    for name in ("deploy", ".env"):
        (tmp_path / name).symlink_to(stack.ROOT / name)
    env = {"PATH": os.environ["PATH"], **{name: f"shell-{name}" for name in NAMES}}
    tools = [f"BIN={Path(sys.executable).parent}", "KOMPOSE=./kompose"]

    def run(profile, *settings):
        target = f"build/k8s/{profile}.yaml"
        argv = ["make", "-sf", stack.ROOT / "deploy.mk", "-o", "setup", target, *tools, *settings]
        done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.stderr if done.returncode else (tmp_path / target).read_text()

    return run


def variables_of(text):
    specs = [manifest["spec"] for manifest in yaml.safe_load_all(text)]
    assert specs.pop(0) == {"accessModes": ["ReadWriteMany"]}
    pods = [spec.get("template", {"spec": spec})["spec"]["containers"][0] for spec in specs]
    return {pod["name"]: {each.pop("name"): each for each in pod["env"]} for pod in pods}


def secret(name, *, optional):
    return {"valueFrom": {"secretKeyRef": {"name": "crs-keys", "key": name, "optional": optional}}}


def test_a_cluster_of_your_own_reads_each_key_from_the_secret(make):
    text = make("development", "CRS_TIME=2h")
    assert set(re.findall(r"shell-(\w+)", text)) == {"IMAGE_PREFIX", "RELEASE_TAG", "STORAGE_CLASS"}
    assert "sk-1234" not in text
    pods = variables_of(text)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        assert pods["litellm"][name] == secret(name, optional=True)
    worker = pods["triage"]
    for pod in (worker, pods["postgres"]):
        assert pod["POSTGRES_PASSWORD"] == secret("POSTGRES_PASSWORD", optional=False)
    assert (
        worker["CRS_DATABASE_URL"]["value"] == "postgresql://crs:$(POSTGRES_PASSWORD)@postgres/crs"
    )
    assert list(worker).index("POSTGRES_PASSWORD") < list(worker).index("CRS_DATABASE_URL")
    chosen = [worker[name]["value"] for name in ("CRS_TIME", "CRS_LLM_PROFILE", "CRS_SANDBOX")]
    assert chosen == ["2h", "competition", "docker"]


def test_the_competition_gets_its_placeholder_and_no_secret(make):
    text = make("competition")
    assert set(re.findall(r"shell-(\w+)", text)) == {"IMAGE_PREFIX", "RELEASE_TAG"}
    assert "secretKeyRef" not in text
    assert variables_of(text)["triage"]["LITELLM_KEY"] == {"value": "${LITELLM_KEY:-sk-1234}"}


def test_a_key_is_refused_even_if_asked_for(make):
    said = make("development", "OPENAI_API_KEY=asked")
    assert "OPENAI_API_KEY is not written into a manifest; put it in the Secret" in said
