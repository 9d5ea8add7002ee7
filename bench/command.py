"""What the commands of this package share."""

import argparse
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

from pydantic import BaseModel

from bench.errors import BenchError
from crs.cli import logs
from crs.errors import CrsError


def guarded(name: str, work: Callable[[], int]) -> int:
    """Run a command, and turn the failures that its user can mend into one line."""
    logs.configure()
    # As an interrupt, it lets each trial end the processes that it started.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return work()
    except (BenchError, CrsError, OSError) as error:
        print(f"bench.{name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)


def save(path: Path, record: BaseModel) -> None:
    """Whole or not at all, since a file that exists marks its work as done."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(record.model_dump_json(indent=2) + "\n")
    draft.replace(path)


def positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def middle(values: Iterable[float]) -> float | None:
    return round(median(listed), 2) if (listed := list(values)) else None


def ratio(part: float | None, whole: float | None) -> float | None:
    return round(part / whole, 3) if part is not None and whole else None


def shown(value: float | None, form: str = ".1f") -> str:
    return "n/a" if value is None else format(value, form)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
