"""Coverage over a run's time, in bounded space."""

from typing import Self

from crs.domain import Record
from crs.store.records import Key

MOST_SAMPLES = 240


class CoverageTimeline(Record):
    """Samples of (seconds, edges). When they are too many, the `step` between doubles."""

    step: float = 1
    samples: tuple[tuple[float, int], ...] = ()

    def with_sample(self, seconds: float, coverage: int) -> Self:
        """The same object unless coverage has changed and a step has passed."""
        then, known = self.samples[-1] if self.samples else (-self.step, 0)
        if coverage == known or seconds < then + self.step:
            return self
        samples = (*self.samples, (seconds, coverage))
        step = self.step
        while len(samples) > MOST_SAMPLES:
            step *= 2
            last_of_each = {sample[0] // step: sample for sample in samples[1:]}
            samples = (samples[0], *last_of_each.values())
        return self.replace(step=step, samples=samples)


TIMELINE = Key("timeline", CoverageTimeline)
