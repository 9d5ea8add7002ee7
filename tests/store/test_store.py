import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from crs.domain import FuzzStats, Input, InputState, Pov
from crs.errors import BadInput
from crs.store import schema
from crs.store.records import Store


def test_the_migrations_make_the_tables_that_the_code_uses(tmp_path):
    with Store.in_folder(tmp_path).engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_records_survive_and_are_found_by_their_columns(tmp_path):
    store = Store.in_folder(tmp_path)
    item = Input(pov=Pov(harness="id_1", blob=store.blobs.put(b"\xff")), bucket="b")
    with store.write() as records:
        records.inputs.add(item)
        records.inputs.add(item.replace(bucket="other"))
    store.close()
    with Store.in_folder(tmp_path).read() as records:
        assert records.inputs.where(state=InputState.NEW) == [item]
        assert records.inputs.count(state=InputState.SAME_BUG) == 0
    assert store.blobs.get(item.pov.blob) == b"\xff"


def test_no_update_is_lost_between_threads(tmp_path):
    store = Store.in_folder(tmp_path)
    with store.write() as records:
        records.fuzz_stats.put(FuzzStats(harness="id_1"))

    def count(_):
        with store.write() as records:
            records.fuzz_stats.update("id_1", lambda s: s.replace(crashes=s.crashes + 1))

    list(ThreadPoolExecutor(8).map(count, range(80)))
    with store.read() as records:
        assert records.fuzz_stats["id_1"].crashes == 80


def test_a_failed_transaction_leaves_nothing(tmp_path):
    store = Store.in_folder(tmp_path)

    def fail():
        with store.write() as records:
            records.fuzz_stats.put(FuzzStats(harness="id_1"))
            records.findings["missing"]

    with pytest.raises(KeyError):
        fail()
    with store.read() as records:
        assert records.fuzz_stats.count() == 0


def test_a_newer_format_is_refused(tmp_path):
    Store.in_folder(tmp_path).close()
    with sqlite3.connect(tmp_path / "records.sqlite") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BadInput, match="newer release"):
        Store.in_folder(tmp_path)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "records.sqlite").write_text("not a database, though long enough to be read")
    with pytest.raises(BadInput, match=r"cannot open .*records\.sqlite"):
        Store.in_folder(tmp_path)
