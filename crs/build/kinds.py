"""Which kind a challenge is of."""

from crs.build.toolchain import Kind
from crs.challenge.challenge import Challenge
from crs.platforms.kernel.layout import is_kernel
from crs.platforms.kernel.toolchain import Kernel


def kind_of(challenge: Challenge) -> Kind:
    return (Kernel if is_kernel(challenge.project) else Kind)(challenge)
