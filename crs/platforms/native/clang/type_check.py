"""Checks the types of a patch with the compile commands of the head."""

from collections.abc import Callable
from functools import cache, partial

from crs.build.manager import BuildManager
from crs.domain import Patch
from crs.platforms.native.clang.compiler import Compiler


def type_checker(builds: BuildManager) -> Callable[[Patch], str]:
    compiler_of_head = cache(partial(Compiler.of_head, builds))

    def first_error(patch: Patch) -> str:
        compiler = compiler_of_head()
        return next(iter(compiler.errors(compiler.patched(patch).changed).values()), "")

    return first_error
