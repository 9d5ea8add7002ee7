"""Which kind a challenge is of."""

from crs.build.toolchain import Toolchain
from crs.challenge.challenge import Challenge
from crs.platforms.kernel.layout import is_kernel
from crs.platforms.kernel.toolchain import Kernel


def kind_of(challenge: Challenge) -> Toolchain:
    return (Kernel if is_kernel(challenge.project) else Toolchain)(challenge)
