from tests.deploy.stack import ROOT


def test_the_folder_stays_empty_without_written_permission():
    assert [path.name for path in (ROOT / "proprietary").iterdir()] == ["REQUIREMENTS.md"]
