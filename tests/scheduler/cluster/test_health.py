import httpx2
import pytest

from crs.errors import BrokenEnvironment
from crs.scheduler.cluster.health import serve_health


def test_only_a_working_worker_can_be_stuck(monkeypatch):
    monkeypatch.setattr("crs.scheduler.cluster.health._STUCK_SECONDS", -1)
    with serve_health(0) as health, httpx2.Client(trust_env=False) as client:
        url = f"http://127.0.0.1:{health.port}/health/"
        assert client.get(url).status_code == 200
        health.note("working")
        answer = client.get(url)
    assert (answer.status_code, answer.json()) == (503, {"status": "stuck", "state": "working"})


def test_a_port_in_use_names_its_setting():
    with (
        serve_health(0) as health,
        pytest.raises(BrokenEnvironment, match="CRS_HEALTH_PORT"),
        serve_health(health.port),
    ):
        pass
