"""Rounds that end on what they find, so that no test depends on the machine's speed."""

from dataclasses import replace

from crs.platforms.engine import Deadline, Progress

PATIENCE = 300


def until(done, fuzz_round):
    """The round, stopped as soon as `done(progress, inputs)` holds of the inputs announced."""
    progress, inputs = [Progress()], []

    def on_progress(now):
        progress[0] = now
        fuzz_round.on_progress(now)

    def on_crash(key, data, report):
        inputs.append(data)
        fuzz_round.on_crash(key, data, report)

    stop = Deadline(PATIENCE, lambda: done(progress[0], inputs))
    return replace(
        fuzz_round, seconds=PATIENCE, stop=stop, on_progress=on_progress, on_crash=on_crash
    )


def crashed(times):
    return lambda progress, _: progress.crashes >= times


def found(*starts):
    return lambda _, inputs: all(any(data.startswith(s) for data in inputs) for s in starts)
