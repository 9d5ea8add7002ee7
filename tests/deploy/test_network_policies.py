"""Who can connect to whom, by the rules that Kubernetes gives for NetworkPolicies."""

from tests.deploy import manifests, stack
from tests.deploy.manifests import named, parse

DAEMONS = ("dind", "dind-node2", "dind-node3")
SERVERS = {"postgres": 5432, **dict.fromkeys(DAEMONS, 2375)}
WORKERS = stack.workers(stack.services("competition")).keys()


class Network:
    """An end is a service's name, a name that no service has, or None for outside the cluster."""

    def __init__(self, kompose, profile, **settings):
        self.manifests = parse(manifests.text(kompose, profile, **settings))
        deployments = named(self.manifests, "Deployment").items()
        self.labels = {name: d["template"]["metadata"]["labels"] for name, d in deployments}

    def allows(self, client, server, port):
        leaves = self._passes(client, "Egress", "to", server, port)
        return leaves and self._passes(server, "Ingress", "from", client, port)

    def _selects(self, selector, end):
        labels = self.labels.get(end, {"io.kompose.service": end})
        (term,) = selector["matchExpressions"]
        assert term["operator"] == "In"
        return labels.get(term["key"]) in term["values"]

    def _passes(self, pod, direction, key, peer, port):
        policies = [
            policy
            for policy in named(self.manifests, "NetworkPolicy").values()
            if direction in policy["policyTypes"] and self._selects(policy["podSelector"], pod)
        ]
        return not policies or any(
            port in [each["port"] for each in rule["ports"]]
            and (not rule.get(key) or any(self._selects(p["podSelector"], peer) for p in rule[key]))
            for policy in policies
            for rule in policy.get(direction.lower(), ())
        )


def test_no_other_pod_reaches_any_service(kompose, profile):
    network = Network(kompose, profile)
    for name in network.labels:
        for port in (80, 2375, 5432, 8080, 8082, 8090):
            assert not network.allows("stranger", name, port), name
            assert not network.allows(None, name, port), name
    kinds = [each["kind"] for each in network.manifests]
    assert set(kinds[: len(network.labels)]) == {"NetworkPolicy"}


def test_each_service_reaches_what_it_needs(kompose, profile):
    network = Network(kompose, profile)
    for worker in WORKERS:
        for server, port in {**SERVERS, "iapi": 8080, "litellm": 80, None: 53}.items():
            assert network.allows(worker, server, port), (worker, server)
        assert not network.allows(worker, "postgres", 22)
    assert network.allows("report", "postgres", 5432)
    assert network.allows("load-cp-images", "dind", 2375)


def test_the_proxy_and_the_daemons_reach_no_daemon_or_database(kompose):
    network = Network(kompose, "development")
    assert network.allows("iapi", "dind", 2375)
    for client in ("litellm", *DAEMONS):
        assert not any(network.allows(client, server, port) for server, port in SERVERS.items())


def test_only_what_compose_lets_out_has_a_route_out(kompose):
    def let_out(profile, **settings):
        network = Network(kompose, profile, **settings)
        return {name for name in network.labels if network.allows(name, None, 443)}

    assert let_out("development") == {"dind", "iapi", "litellm", "report-host"}
    assert let_out("development", OFFLINE="true") == set()
    # The organizers may put their servers anywhere.
    assert let_out("competition") >= WORKERS
