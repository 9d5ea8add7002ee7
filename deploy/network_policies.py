"""The NetworkPolicies of the stack, since Kompose ignores a network's `internal: true`.

A pod may connect to a service only if one of its variables holds that service's address.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

Manifest = dict[str, Any]

_LABEL = "io.kompose.service"
_HOST = re.compile(r"://(?:[^@/,\s]*@)?([\w.-]+)")


def network_policies(
    manifests: Collection[Manifest],
    *,
    may_leave: Collection[str] | None = None,
    guests: Mapping[str, Iterable[str]] | None = None,
) -> list[Manifest]:
    """One policy for each Deployment.

    If `may_leave` is given, the other Deployments have no route out of the stack. `guests` are
    the clients of a service that are not among the manifests.
    """
    ports = {
        name: [port["targetPort"] for port in spec["ports"]]
        for name, spec in _specs(manifests, "Service").items()
    }
    uses = {
        name: sorted(_hosts(spec["template"]["spec"]) & ports.keys())
        for name, spec in _specs(manifests, "Deployment").items()
    }
    policies = []
    for name, servers in uses.items():
        spec: Manifest = {"podSelector": _pods([name]), "policyTypes": ["Ingress"]}
        clients = [client for client in uses if name in uses[client]]
        if clients := [*clients, *(guests or {}).get(name, ())]:
            spec["ingress"] = [_rule("from", clients, ports[name])]
        if may_leave is not None and name not in may_leave:
            spec["policyTypes"].append("Egress")
            # To any address, since clusters keep their name servers in different places.
            dns = {"ports": [{"port": 53, "protocol": protocol} for protocol in ("UDP", "TCP")]}
            spec["egress"] = [dns, *(_rule("to", [each], ports[each]) for each in servers)]
        header = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy"}
        policies.append({**header, "metadata": {"name": name}, "spec": spec})
    return policies


def _specs(manifests: Iterable[Manifest], kind: str) -> dict[str, Manifest]:
    return {each["metadata"]["name"]: each["spec"] for each in manifests if each["kind"] == kind}


def _hosts(pod: Manifest) -> set[str]:
    variables = (each for container in pod["containers"] for each in container.get("env", ()))
    return {host for variable in variables for host in _HOST.findall(variable.get("value", ""))}


def _pods(names: Iterable[str]) -> Manifest:
    return {"matchExpressions": [{"key": _LABEL, "operator": "In", "values": sorted(names)}]}


def _rule(direction: str, peers: Iterable[str], ports: Iterable[int]) -> Manifest:
    return {
        direction: [{"podSelector": _pods(peers)}],
        "ports": [{"port": port, "protocol": "TCP"} for port in ports],
    }
