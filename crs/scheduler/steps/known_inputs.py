"""The run's inputs that may show that a harness's crash is not in its set-up."""

from collections.abc import Iterator

from crs.build.checks.setup_crash import MOST_SEEDS
from crs.fuzz.seeds import find_seeds
from crs.scheduler.steps.search_data import SearchData


def known_inputs(search: SearchData, harness: str) -> Iterator[bytes]:
    """Every given input, and some each of the other crashes, the seeds and the corpus."""
    with search.store.read() as records:
        items = [item for item in records.inputs.where() if item.pov.harness == harness]
    given = [item for item in items if item.origin == "given"]
    others = {item.bucket: item for item in items if item.origin != "given"}
    for item in (*given, *list(others.values())[:MOST_SEEDS]):
        yield search.store.blobs.get(item.pov.blob)
    yield from find_seeds(search.challenge)[:MOST_SEEDS]
    if corpus := search.corpora.get(harness):
        yield from (data for _, data in corpus.read(sorted(corpus.names())[:MOST_SEEDS]))
