"""The run's inputs that may show that a harness's crash is not in its set-up."""

from collections.abc import Iterator

from crs.build.checks.setup_crash import MOST_SEEDS
from crs.fuzz.seeds import find_seeds
from crs.scheduler.context import Context


def known_inputs(context: Context, harness: str) -> Iterator[bytes]:
    """Every given input, and some each of the other crashes, the seeds and the corpus."""
    with context.store.read() as records:
        items = [item for item in records.inputs.where() if item.pov.harness == harness]
    given = [item for item in items if item.origin == "given"]
    others = {item.bucket: item for item in items if item.origin != "given"}
    for item in (*given, *list(others.values())[:MOST_SEEDS]):
        yield context.store.blobs.get(item.pov.blob)
    yield from find_seeds(context.builds.challenge)[:MOST_SEEDS]
    if corpus := context.corpora.get(harness):
        yield from (data for _, data in corpus.read(sorted(corpus.names())[:MOST_SEEDS]))
