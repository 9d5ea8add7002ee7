import os

import pytest
from hypothesis import settings

from crs.cancellation import Cancellation
from tests.kit import Kit
from tests.llm_rig import llm, private_llm, shared_llm  # noqa: F401 - fixtures

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(request, monkeypatch, tmp_path):
    """No test reaches a server that it did not start, or sees the developer's settings."""
    for name in list(os.environ):
        if name.startswith(("CRS_", "AIXCC_", "LITELLM_")):
            monkeypatch.delenv(name)
    if not request.node.get_closest_marker("docker"):
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")


@pytest.fixture(autouse=True)
def cancel():
    with Cancellation().active() as cancellation:
        yield cancellation


@pytest.fixture
def kit(tmp_path):
    return Kit(tmp_path)
