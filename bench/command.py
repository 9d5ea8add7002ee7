"""What the commands of this package share."""

import sys
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from bench.errors import BenchError
from crs.cli import logs
from crs.errors import CrsError


def guarded(name: str, work: Callable[[], int]) -> int:
    """Run a command, and turn the failures that its user can mend into one line."""
    logs.configure()
    try:
        return work()
    except (BenchError, CrsError, OSError) as error:
        print(f"bench.{name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def save(path: Path, record: BaseModel) -> None:
    """Whole or not at all, since a file that exists marks its work as done."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(record.model_dump_json(indent=2) + "\n")
    draft.replace(path)
