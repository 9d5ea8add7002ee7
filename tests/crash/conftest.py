"""Access to the recorded logs. `logs/record.sh` regenerates them."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def logs() -> dict[str, str]:
    folder = Path(__file__).parent / "logs"
    return {path.stem: path.read_text() for path in sorted(folder.glob("*.txt"))}
