"""Nothing from the shell reaches a manifest unasked, and no key does.

A stand-in converts the real files. Like Kompose, it writes out each variable that it can see.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deploy import stack
from tests.deploy.manifests import named, parse, pods

FILES = ("docker-compose.yaml", *map(stack.override_file, stack.PROFILES))
NAMES = {n for name in FILES for n in re.findall(r"\$\{(\w+)", (stack.ROOT / name).read_text())}


@pytest.fixture
def make(tmp_path, stand_in):
    """The real recipe, in a shell that exports every variable of the files."""
    for name in ("deploy", ".env"):
        (tmp_path / name).symlink_to(stack.ROOT / name)
    env = {"PATH": os.environ["PATH"], **{name: f"shell-{name}" for name in NAMES}}
    tools = [f"BIN={Path(sys.executable).parent}", f"KOMPOSE={stand_in}"]

    def run(profile, *settings):
        target = f"build/k8s/{profile}.yaml"
        argv = ["make", "-sf", stack.ROOT / "deploy.mk", "-o", "setup", target, *tools, *settings]
        done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.stderr if done.returncode else (tmp_path / target).read_text()

    return run


def variables_of(text):
    converted = parse(text)
    for claim in named(converted, "PersistentVolumeClaim").values():
        assert claim["accessModes"] == ["ReadWriteMany"]
    containers = {name: pod["containers"][0] for name, pod in pods(converted).items()}
    return {name: {each.pop("name"): each for each in c["env"]} for name, c in containers.items()}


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
    assert worker["CRS_LLM_KEY_FILE"] == {"value": "/crs_scratch/litellm/key"}
    assert pods["postgres"]["POSTGRES_PASSWORD"] == secret("POSTGRES_PASSWORD", optional=True)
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
