"""The version of `report.json`, and the refusal of what a newer release wrote."""

import json
from pathlib import Path

from crs.errors import BadInput

REPORT_SCHEMA = 1


def newer_release(what: object, detail: object) -> BadInput:
    return BadInput(f"{what} was written by a newer release of crs ({detail}); upgrade crs")


def refuse_newer_report(path: Path) -> None:
    """A run writes its report anew, so one that is missing or damaged stands in nobody's way."""
    try:
        schema = json.loads(path.read_bytes())["schema"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return
    if isinstance(schema, int | float) and schema > REPORT_SCHEMA:
        raise newer_release(path, f"format {schema}, and this release reads {REPORT_SCHEMA}")
