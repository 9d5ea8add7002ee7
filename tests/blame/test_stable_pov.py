"""An engine's stabilised input becomes the PoV only if it fires too."""

import pytest

from crs.blame.stable_pov import stabilise
from crs.platforms.native.engine import LibFuzzer
from tests.kit import OVERFLOW, reproducer


class Offering(LibFuzzer):
    def __init__(self, offer):
        super().__init__()
        self.offer = offer

    def stabilise(self, workspace, harness, data, crash):
        return self.offer


@pytest.mark.slow
def test_the_offer_is_taken_only_if_it_fires(kit):
    kit.plant()
    with kit.builds(minimise_time=0.1) as builds:
        found = reproducer(builds, OVERFLOW)
        taken, declined = (
            stabilise(builds, Offering(offer), found).data for offer in (OVERFLOW * 2, b"harmless")
        )
    assert taken == OVERFLOW * 2
    assert declined.startswith(b"C")
    assert len(declined) <= len(OVERFLOW)
