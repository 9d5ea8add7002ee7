from collections import Counter
from urllib.parse import urlsplit

import pytest

from tests.deploy import stack


@pytest.fixture(params=[False, True], ids=["alone", "overridden"])
def services(request, profile):
    return stack.services(profile, overridden=request.param)


def test_requests_fill_each_node_and_fit_it(services):
    stack.assert_nodes_filled(*stack.totals(services, "reservations"))


def test_a_node_has_the_memory_for_all_its_limits_at_once(services):
    _, memory = stack.totals(services, "limits")
    assert max(memory.values()) <= stack.NODE_BYTES


def test_no_request_exceeds_its_limit(services):
    for name, service in services.items():
        low, high = (service["deploy"]["resources"][key] for key in ("reservations", "limits"))
        assert float(low["cpus"]) <= float(high["cpus"]) <= stack.NODE_CPUS, name
        assert stack.size(low["memory"]) <= stack.size(high["memory"]), name


def test_every_role_has_replicas_and_the_database_has_none(services):
    workers = stack.workers(services).values()
    assert {stack.role_of(w) for w in workers} == {"triage", "fuzz", "pov", "patch", "submit"}
    assert all(worker["deploy"]["replicas"] >= 2 for worker in workers)
    assert services["postgres"]["deploy"]["replicas"] == 1
    assert services["postgres"]["command"][0] == "crs-lease"


def test_fuzzers_drive_every_core_of_every_node(services):
    jobs = Counter()
    for worker in stack.workers(services).values():
        if stack.role_of(worker) == "fuzz":
            each = int(worker["environment"]["CRS_JOBS"])
            jobs[stack.node_of(worker)] += worker["deploy"]["replicas"] * each
    assert jobs == dict.fromkeys(["node1", "node2", "node3"], stack.NODE_CPUS)


def test_a_worker_is_counted_on_the_node_of_the_daemon_it_drives(services):
    for name, worker in stack.workers(services).items():
        variables = worker["environment"]
        daemon = services[urlsplit(variables.get("NODE_DOCKER_HOST", "tcp://dind")).hostname]
        assert stack.node_of(daemon) == variables["CRS_NODE"], name
        assert float(daemon["deploy"]["resources"]["limits"]["cpus"]) == stack.NODE_CPUS
        if stack.role_of(worker) in ("triage", "fuzz", "patch"):
            assert stack.node_of(worker) == stack.node_of(daemon), name


def test_the_database_has_a_connection_for_everyone(services):
    workers = sum(worker["deploy"]["replicas"] for worker in stack.workers(services).values())
    assert workers * 18 * 1.5 <= int(services["postgres"]["environment"]["POSTGRES_CONNECTIONS"])


def test_the_overrides_restate_the_defaults_whatever_the_laptop_says(profile):
    defaults = stack.services(profile)
    overridden = stack.services(profile, overridden=True, variables=stack.laptop())
    for name, service in overridden.items():
        assert service["deploy"] == defaults[name]["deploy"], name
        for variable in ("CRS_JOBS", "POSTGRES_BUFFERS"):
            expected = defaults[name]["environment"].get(variable)
            assert str(service["environment"].get(variable)) == str(expected), name


def test_a_laptop_runs_one_node_within_two_cores_and_eight_gigabytes():
    services = stack.services("development", variables=stack.laptop())
    running = {name: s for name, s in services.items() if s["deploy"]["replicas"]}
    assert len(stack.workers(running)) == 5
    assert not any("NODE_DOCKER_HOST" in service["environment"] for service in running.values())
    assert all(float(s["deploy"]["resources"]["limits"]["cpus"]) <= 2 for s in running.values())
    assert sum(stack.totals(running, "reservations")[1].values()) <= 8 * 10**9
