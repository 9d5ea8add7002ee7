import json

import pytest

from bench import check, repair


@pytest.mark.slow
def test_the_patches_of_a_real_run_face_the_hidden_checks(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("CRS_BENCH_CACHE", str(tiny.parent))
    monkeypatch.setattr(check, "LEAST_COMMITS", {})
    assert repair.main(["--part=held-out", f"--folder={tmp_path}"]) == 0
    results = json.loads((tmp_path / "repair-held-out.json").read_text())
    assert (results["all"]["bugs"], results["all"]["reverted"]) == (2, 1)
    assert (results["inside_features"]["bugs"], results["inside_features"]["reverted"]) == (1, 0)
    slip = results["attempts"][1]
    assert slip["patch"]["verdict"] == "passes"
    assert slip["patch"] in slip["submitted"]
    assert 0 < slip["seconds"] <= slip["usage"]["wall_seconds"] + 1
