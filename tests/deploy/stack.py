"""The Compose files as Compose reads them, with no need for Compose."""

import re
from collections import defaultdict
from functools import reduce
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
PROFILES = ("development", "competition")
NODE_CPUS = 64
NODE_BYTES = 256 * 10**9

_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


class Loader(yaml.CSafeLoader):
    pass


Loader.add_constructor("!reset", lambda *_: None)


def laptop():
    lines = (ROOT / ".env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))


def read(name, variables=None):
    variables = variables or {}

    def substitute(match):
        if match[0] == "$$":
            return "$"
        value = variables.get(match[1])
        return match[3] if value is None or (match[2] and not value) else value

    text = re.sub(r"\$\$|\$\{(\w+)(:?)-([^}]*)\}", substitute, (ROOT / name).read_text())
    return yaml.load(text, Loader)


def override_file(profile):
    return f"kompose/kompose_{profile}_overrides.yaml"


def services(profile, *, overridden=False, variables=None):
    overrides = [override_file(profile)] if overridden else []
    return merged(["docker-compose.yaml", *overrides], profile, variables)


def merged(files, profile, variables=None):
    whole = reduce(_merge, (read(name, variables) for name in files))
    return {name: s for name, s in whole["services"].items() if profile in s["profiles"]}


def _merge(base, override):
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: _merge(base.get(key), value) for key, value in override.items()}


def role_of(service):
    command = service.get("command", [])
    return command[3] if command[:3] == ["crs", "worker", "--role"] else None


def workers(stack):
    return {name: service for name, service in stack.items() if role_of(service)}


def node_of(service):
    (constraint,) = service["deploy"]["placement"]["constraints"]
    return constraint.removeprefix("node.labels.node == ")


def size(text):
    """Bytes, from Compose's `2G` or Kubernetes' `2Gi`."""
    number, unit = re.fullmatch(r"(\d+)(?:([KMG])i?)?", str(text)).groups("")
    return int(number) * _UNITS[unit]


def totals(stack, kind):
    """Each node's CPUs and bytes, of `reservations` or of `limits`."""
    cpus, memory = defaultdict(float), defaultdict(int)
    for service in stack.values():
        replicas, amounts = service["deploy"]["replicas"], service["deploy"]["resources"][kind]
        cpus[node_of(service)] += replicas * float(amounts["cpus"])
        memory[node_of(service)] += replicas * size(amounts["memory"])
    return cpus, memory


def assert_nodes_filled(cpus, memory):
    assert sorted(cpus) == ["node1", "node2", "node3"]
    for node in cpus:
        assert 0.9 * NODE_CPUS <= cpus[node] <= NODE_CPUS, node
        assert memory[node] <= NODE_BYTES, node
