"""Which kind a challenge is of."""

from crs.challenge.challenge import Challenge
from crs.challenge.kernel.kind import Kernel
from crs.challenge.kernel.layout import is_kernel
from crs.challenge.kind import Kind


def kind_of(challenge: Challenge) -> Kind:
    return (Kernel if is_kernel(challenge.project) else Kind)(challenge)
