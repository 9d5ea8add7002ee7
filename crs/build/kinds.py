"""Which kind a challenge is of."""

from crs.build.kernel import Kernel
from crs.build.kind import Kind
from crs.challenge.challenge import Challenge
from crs.challenge.kernel.layout import is_kernel


def kind_of(challenge: Challenge) -> Kind:
    return (Kernel if is_kernel(challenge.project) else Kind)(challenge)
