"""A harness that is on trial, and the recipe from which it was written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from crs.scaffold.generate.api import Function

_DEFINED = re.compile(r"(?m)^(?:\w[\w \t*&:<>]*[ \t*&])?(\w+)\s*\([^;{}]*\)\s*\{")


class Doubt(Enum):
    """What a choice is about. A fault in a trial casts doubt on some kinds of choice."""

    PATH = auto()
    TERMINATION = auto()
    ARGUMENT = auto()
    SUCCESS = auto()
    RELEASE = auto()


@dataclass(frozen=True)
class Recipe:
    """`entry` gets the input, and `uses` follow. With `varied`, options change with the input.

    `choices` has each choice for which another alternative than the first is taken.
    """

    entry: Function
    uses: tuple[Function, ...] = ()
    varied: bool = False
    choices: frozenset[tuple[str, int]] = frozenset()

    def with_next(self, choice: str) -> "Recipe":
        taken = dict(self.choices)
        return replace(self, choices=frozenset({**taken, choice: taken.get(choice, 0) + 1}.items()))


@dataclass(frozen=True)
class Harness:
    """Its source, and what a trial must know to tell its faults from the library's."""

    name: str
    source: str
    cpp: bool
    entry: str
    """The plain name of the function that it must reach."""
    helpers: tuple[str, ...] = ()
    """The names of its other functions."""
    objects: tuple[str, ...] = ()
    """The kinds of object that hold the input once the entry has returned."""
    open_choices: Mapping[str, Doubt] = field(default_factory=dict)
    """Those that have another alternative."""
    releases: Mapping[int, str] = field(default_factory=dict)
    """By line, the choice that releases something there."""
    must_reach: tuple[str, ...] = ()
    """The functions besides the entry that must have returned in its trial."""
    guesses: bool = True
    """Whether it passes a null or zeroed value that no test or comment vouches for."""
    borrows: bool = True
    """Whether it is given a pointer that it does not release."""
    guesses_capacity: bool = True
    """Whether what it takes for an output's capacity may be no such thing."""

    guesses_string: bool = False
    """Whether what it takes for a string may be bytes of some fixed number."""
    makes_up_string: bool = False
    """Whether it passes a short literal where the library may want more."""

    @staticmethod
    def from_source(name: str, source: str, entry: str = "", *, cpp: bool) -> "Harness":
        """One that has no recipe, and so is doubted in every way."""
        return Harness(name, source, cpp, entry, tuple(_DEFINED.findall(source)))

    @property
    def path(self) -> str:
        return f"fuzz/{self.name}.{'cc' if self.cpp else 'c'}"
