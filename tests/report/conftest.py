import pytest

from tests.report.runs import stored_run


@pytest.fixture
def run(kit):
    with stored_run(kit) as run:
        yield run
