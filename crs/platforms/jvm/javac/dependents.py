"""The files that did not change, but may compile differently because another one did."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from crs.build.incremental.changes import NeedsFullBuild
from crs.platforms.jvm.javac.artifacts import Artifacts, ClassRoot
from crs.platforms.jvm.javac.classfile import ABSTRACT, ENUM, parse
from crs.platforms.jvm.javac.sources import JavaFile, JavaSources, text_of
from crs.platforms.jvm.javac.units import JavaUnit

# A loop or a `try` calls these without naming them.
_IMPLICIT = {"iterator", "close"}


@dataclass(frozen=True)
class ApiChange:
    """A change to a class that others can see.

    `members` are the names that a file must use to be affected, or None if any use will do.
    `inlined` says that a constant's old value may lie in other classes.
    """

    name: str
    members: frozenset[str] | None
    inlined: bool


def api_changes(unit: JavaUnit, made: dict[str, bytes]) -> Iterator[ApiChange]:
    for name in sorted(unit.base.keys() | made.keys()):
        if unit.base.get(name) == made.get(name):
            continue
        versions = [parse(each[name]) for each in (unit.base, made) if name in each]
        versions = [version for version in versions if not version.is_local]
        if not versions:
            continue
        old, new = versions[0], versions[-1]
        whole = len(versions) == 1 or old.header != new.header
        members = old.api if len(versions) == 1 else old.api ^ new.api
        names = {_simple(name) if each.name == "<init>" else each.name for each in members}
        inlined = name in unit.base and any(m.constant is not None for m in members & old.api)
        # A lambda implements a method, and a switch covers an enum, without naming a member.
        if whole or names & _IMPLICIT or any(m.access & (ABSTRACT | ENUM) for m in members):
            yield ApiChange(name, None, inlined)
        elif names:
            yield ApiChange(name, frozenset(names), inlined)


class Dependents:
    """Finds a class's users. Class files show those of a type, and sources those of a constant."""

    def __init__(self, sources: JavaSources, artifacts: Artifacts) -> None:
        self._sources = sources
        self._artifacts = artifacts

    def of(self, change: ApiChange) -> Iterator[JavaFile]:
        if change.inlined and self._sources.generated:
            generated = self._sources.generated[0]
            raise NeedsFullBuild(
                f"{generated} has no source, and may use a constant of {change.name}"
            )
        family, users = self._users(change.name)
        types = {_simple(name) for name in family}
        members = change.members
        for location, name in users:
            source = self._sources.origin(location, name)
            if source:
                data = self._sources.new(source.path)
                if members is None or name in family or mentions(data, members):
                    yield source
            elif name in family or any(
                word.encode() in self._bytecode[location, name] for word in members or types
            ):
                raise NeedsFullBuild(f"{name} has no source, and depends on {change.name}")
        for source in self._sources.shipped:
            data = self._sources.new(source.path)
            if mentions(data, members or types) and mentions(data, types):
                yield source

    @cached_property
    def _bytecode(self) -> dict[tuple[ClassRoot, str], bytes]:
        return {each: self._artifacts.bytecode(*each) for each in self._artifacts.built}

    def _users(self, name: str) -> tuple[set[str], set[tuple[ClassRoot, str]]]:
        """A class with all its subtypes, and the classes that refer to any of those."""
        family, users, waiting = {name}, set(), [name]
        while waiting:
            parent = waiting.pop()
            needle = parent.encode()
            for key in (key for key, data in self._bytecode.items() if needle in data):
                user = self._artifacts.parsed(*key)
                if parent in user.references:
                    users.add(key)
                if parent in user.parents and user.name not in family:
                    family.add(user.name)
                    # An anonymous class has no name by which others could reach the members.
                    waiting += [] if user.is_local else [user.name]
        return family, users


def _simple(name: str) -> str:
    return re.split(r"[/$]", name)[-1] or name.rpartition("/")[2]


def mentions(data: bytes | None, words: Collection[str]) -> bool:
    text = text_of(data or b"")
    found = (word for word in words if word in text and not word[0].isdigit())
    return any(re.search(rf"{re.escape(w)}(?<![A-Za-z_]{re.escape(w)})(?!\w)", text) for w in found)
