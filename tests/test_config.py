import os

import pytest

from crs.config import (
    ModelSettings,
    WorkerSettings,
    allowed_cores,
    load,
    load_settings,
    parse_duration,
)
from crs.errors import BadInput


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("90s", 90), ("10m", 600), ("4H", 14400), ("1.5 m", 90)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5", "ten", "10d", "1e9", "nan"])
def test_what_is_no_duration(text):
    with pytest.raises(ValueError, match="not a length of time"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("name", "value"),
    [("CRS_BUILD_TIMEOUT", "soon"), ("CRS_MEMORY_MB", "-1"), ("AIXCC_API_HOSTNAME", "host:8080")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=name):
        load_settings()


def test_settings_from_a_file_saved_on_windows(monkeypatch):
    values = {
        "AIXCC_API_HOSTNAME": "http://127.0.0.1:1",
        "CRS_DATABASE_URL": "postgresql://host/crs",
        "CRS_JOBS": "",
        "CRS_NODE": "A",
        "CRS_SANDBOX": "Local",
        "CRS_LLM_PROFILE": "COMPETITION",
        "CRS_NO_LLM": "True",
    }
    for name, value in values.items():
        monkeypatch.setenv(name, f"{value}\r")
    worker, models = load(WorkerSettings), load(ModelSettings)
    assert (worker.iapi_url, worker.database_url) == ("http://127.0.0.1:1", "postgresql://host/crs")
    assert (worker.jobs, worker.node, worker.sandbox) == (None, "A", "local")
    assert (models.llm_profile, models.no_llm) == ("competition", True)


def test_cores_follow_the_cgroup(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    assert allowed_cores(tmp_path) == 64
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert allowed_cores(tmp_path) == 64
    (tmp_path / "cpu.max").write_text("250000 100000\n")
    assert allowed_cores(tmp_path) == 3
