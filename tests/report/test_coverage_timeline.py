from itertools import pairwise

from crs.report.coverage_timeline import MOST_SAMPLES, CoverageTimeline


def test_a_day_of_growth_takes_bounded_space_and_is_sampled_throughout():
    timeline, writes = CoverageTimeline(), 0
    for second in range(1, 86_400):
        noted = timeline.with_sample(second, 3 * second)
        timeline, writes = noted, writes + (noted is not timeline)
    times = [seconds for seconds, _ in timeline.samples]
    assert MOST_SAMPLES // 2 <= len(times) <= MOST_SAMPLES
    assert times[0] == 1
    assert max(b - a for a, b in pairwise([*times, 86_400])) < 86_400 / 60
    assert writes < 2000
