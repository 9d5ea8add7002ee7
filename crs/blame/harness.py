"""Telling a harness's own frames from the project's."""

from crs.challenge.challenge import Challenge, Location
from crs.code.symbols import plain_name

ENTRIES = ("LLVMFuzzerTestOneInput", "fuzzerTestOneInput")


def is_entry(place: Location) -> bool:
    return plain_name(place.function) in ENTRIES


def in_harness_file(challenge: Challenge, place: Location) -> bool:
    """Such a file may hold the library too."""
    sources = (harness.source for harness in challenge.project.harnesses.values())
    return f"src/{place.source}/{place.path}" in sources
