import pytest

from crs.store.records import Store


@pytest.fixture
def store(tmp_path):
    store = Store.in_folder(tmp_path / "state")
    yield store
    store.close()
