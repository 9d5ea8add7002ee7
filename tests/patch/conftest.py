import pytest

from crs.patch import candidate_search


@pytest.fixture(autouse=True)
def _no_generator_fails(request, monkeypatch):
    """The search outlives a bug in a generator. A test must not."""
    if not request.node.name.startswith("test_a_failing_template"):
        monkeypatch.setattr(candidate_search.log, "warning", lambda event, **_: pytest.fail(event))
