"""Which functions of an API take input, and which make, use and destroy each kind of object."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from crs.scaffold.generate import words
from crs.scaffold.generate.api import Api, Function
from crs.scaffold.generate.roles import Form, bounds, input_of
from crs.scaffold.generate.types import Kind, Type
from crs.scaffold.generate.usage import RESULT, Usage

_TRUSTS_ITS_INPUT = re.compile(
    r"(?i)\btrusted\b|\bdeprecated\b|\b(does|do|will) ?n[o']t (check|validate|verify)"
    r"|\bno (validation|error check|bounds check)|\bassum\w+ [^.]{0,40}\b(valid|well-formed)"
    r"|(string|input|data|text) must be (a )?(valid|well-formed)"
)
_SUCCESS_IN_COMMENT = {
    "== 0": re.compile(r"(?i)\b(0|(?<!non-)zero)\W+(on|if|for|upon|when)\b[^.,;]{0,30}succe"),
    "> 0": re.compile(r"(?i)\b(1|true|non-?zero)\W+(on|if|for|upon|when)\b[^.,;]{0,30}succe"),
}
_CONVENTIONS = ("== 0", "> 0")
_MOST_OPTIONS = 16


class Catalog:
    """Each answer is a list, likeliest first. Only a trial shows which is right."""

    def __init__(self, api: Api, usage: Usage) -> None:
        self.api = api
        self.usage = usage
        types = api.types
        self.names = frozenset(
            [*(f.name for f in api.functions), *types.aliases, *types.records, *types.enums]
        )
        """Those that a variable must not hide."""
        self._functions = list(filter(_may_be_called, api.functions))
        self._overloads = Counter(function.qualified for function in api.functions)
        self._taking = defaultdict[str, list[Function]](list)
        for function in self._functions:
            records = (p.type for p in function.parameters if p.type.kind is Kind.RECORD)
            for name in dict.fromkeys(record.name for record in records):
                self._taking[name].append(function)
        said = Counter(filter(None, map(_documented_success, api.functions)))
        self._conventions = sorted(_CONVENTIONS, key=lambda check: -said[check])

    def entries(self) -> list[Function]:
        """Those that take input. Headers and verbs take turns, so that no family crowds one out."""
        families = defaultdict[tuple[int, str, str], list[Function]](list)
        for function in sorted(filter(self._is_entry, self._functions), key=self.rank):
            verb = words.PARSES(function.name) or words.TRANSFORMS(function.name)
            families[_promise(function), function.header, verb].append(function)
        turns = [
            (turn + 2 * _promise(function), function)
            for turn, row in enumerate(zip_longest(*families.values()))
            for function in row
            if function
        ]
        return [function for _, function in sorted(turns, key=lambda pair: pair[0])]

    def rank(self, function: Function) -> tuple[int, int, int, str]:
        """From the declaration alone, so that it changes only when the API does."""
        form = given.form if (given := input_of(function)) else Form.PATH
        return _promise(function), form, len(words.words(function.name)), function.signature

    def harness_name(self, function: Function) -> str:
        owner = function.scope.split("::")[-2:-1] if function.style != "constructor" else []
        parts = [*owner, function.name]
        if self._overloads[function.qualified] > 1 and (given := input_of(function)):
            parts.append(given.form.name)
        spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", "_".join(parts))
        return f"{spaced.lower().strip('_')}_fuzzer"

    def starters(self) -> list[Function]:
        """Those that set the library up: they take nothing, and its own programs call them."""
        return [
            function
            for function in self._functions
            if not function.parameters and words.INITIALISES(function.name)
            if not function.result.depth and function.result.kind is not Kind.RECORD
            if self.usage.calls[function.name]
        ][:1]

    def makers(self, record: str, user: Function, slot: int) -> list[tuple[Function, int]]:
        """Each with the slot in which it gives the object."""
        found = [
            (function, at)
            for function in self._functions
            if function is not user and not bounds(function)
            if (at := self._made_at(function, record)) is not None
        ]
        before = self.usage.before(user.name, slot)

        def rank(maker: tuple[Function, int]) -> tuple[int, int, int, int]:
            function = maker[0]
            needed = sum(not each.optional for each in function.parameters)
            shared = len(set(words.words(function.name)) & set(words.words(user.name)))
            return -before[function.name], -shared, needed, len(function.name)

        return sorted(found, key=rank)

    def destructors(self, made: Type, maker: Function, slot: int) -> list[Function]:
        """For an object, or for the plain memory of a string or an array."""
        after = self.usage.after(maker.name, slot)
        found = [
            function
            for function in self._functions
            if function.style == "function" and len(function.parameters) == 1
            if words.DESTROYS(function.name) or words.CLEANS(function.name)
            if _can_release(function.parameters[0].type, made)
        ]

        def rank(function: Function) -> tuple[bool, int, int, int]:
            shared = len(set(words.words(function.name)) & set(words.words(maker.name)))
            name = function.name
            return not words.DESTROYS(name), -after[name], -shared, len(name)

        return sorted(found, key=rank)[:2]

    def setups(self, user: Function, slot: int) -> list[Function]:
        """What most tests call on an object between making it and handing it to `user`."""
        before, seen = self.usage.before(user.name, slot), self.usage.seen(user.name, slot)
        return [
            function
            for function in self._taking[user.parameters[slot].type.name]
            if seen > 1 and 2 * before[function.name] > seen and function is not user
            if not (input_of(function) or words.MAKES(function.name) or _ends(function))
            if not function.result.depth and not is_driver(function)
        ]

    def uses(self, record: str, entry: Function) -> list[Function]:
        """What can be done with an object once the input has gone into it."""
        after = Counter[str]()
        for slot in range(RESULT, len(entry.parameters)):
            after += self.usage.after(entry.name, slot)
        found = [
            function
            for name in self.api.types.lineage(record)
            for function in self._taking[name]
            if function is not entry and (_is_use(function) or self.readers_of_part(function))
            # Another object's method may take this one over, unless it only reads it.
            if function.style != "method" or _only_reads(function, name)
        ]

        def rank(function: Function) -> tuple[bool, bool, int, int]:
            name = function.name
            minor = words.ADVANCES(name) == "get" or bool(words.INSPECTS(name))
            return minor, not after[name], len(words.words(name)), len(function.parameters)

        return sorted(dict.fromkeys(found), key=rank)

    def readers_of_part(self, function: Function) -> list[Function]:
        """If it opens a part of an object, as of an archive, the functions that read that part."""
        part, own = function.result, function.parameters
        if not (words.OPENS(function.name) and part.kind is Kind.RECORD and part.depth == 1):
            return []
        if not own or own[0].type.name == part.name or not all(p.type.is_scalar for p in own[1:]):
            return []
        # A part that is asked for by a made-up name would not be found.
        if any(each.type.indirections for each in own[1:]):
            return []
        readers = (f for f in self._taking[part.name] if words.READS(f.name) and not _ends(f))
        return sorted(readers, key=lambda reader: len(reader.name))

    def successes(self, function: Function) -> list[str]:
        """The ways to tell from its result that it worked, as what follows the call."""
        result = function.result
        if result.indirections or not result.is_scalar or result.kind is Kind.FLOAT:
            return []
        if result.kind is Kind.BOOL:
            return [""]
        if result.kind is Kind.ENUM:
            return [f"== {member}" for member in _successes(self.api.types.enums[result.name])]
        if not result.signed:
            return []
        checks = [check for check, _ in self.usage.checks[function.name].most_common(1)]
        counts = [">= 0"] if result.bits > 32 else []
        found = [_documented_success(function), *checks, *counts, *self._conventions]
        return list(dict.fromkeys(filter(None, found)))

    def options(self, function: Function, slot: int) -> list[str]:
        """The named values of a parameter, less those that would change what the caller owes."""
        parameter = function.parameters[slot]
        if parameter.type.kind is Kind.BOOL:
            return [] if words.CHANGES_CONTRACT(parameter.name) else ["0", "1"]
        seen = self.usage.constants(function.name, slot)
        if parameter.type.kind is Kind.ENUM:
            found = self.api.types.enums[parameter.type.name]
        else:
            named = [name for text in seen for name in re.findall(r"[A-Za-z_]\w{2,}", text)]
            stem = words.OPTIONS(parameter.name)[:3]
            prefixes = tuple(name.rpartition("_")[0] + "_" for name in named if name.count("_") > 1)
            members = (name for each in self.api.types.enums.values() for name in each)
            found = [
                name
                for name in (*self.api.macros, *members)
                if name in named
                or name.startswith(prefixes)
                or (stem and name in function.comment)
                or (stem and not prefixes and words.OPTIONS(name.rpartition("_")[0])[:3] == stem)
            ]
            if not (found or stem or words.PLACE(parameter.name)):
                is_plain = parameter.name and not words.CHANGES_CONTRACT(parameter.name)
                return (
                    ["0", "3", "6", "9"]
                    if words.LEVEL(parameter.name)
                    else ["1"]
                    if is_plain
                    else []
                )
        # The prefix that they all share says nothing of any one.
        shared = set.intersection(*(set(words.words(name)) for name in found)) if found else set()
        shared = shared if len(found) > 1 else set()
        own = {n: "_".join(w for w in words.words(n) if w not in shared) for n in found}
        safe = [n for n in own if not (words.SENTINEL(own[n]) or words.CHANGES_CONTRACT(own[n]))]
        return safe[:_MOST_OPTIONS]

    def _is_entry(self, function: Function) -> bool:
        given = input_of(function)
        if not given or _ends(function) or _TRUSTS_ITS_INPUT.search(function.comment):
            return False
        if not words.CHANGES(function.name):
            return True
        # One that puts an object into another may take it over, or only when it fails.
        objects = sum(each.type.kind is Kind.RECORD for each in function.parameters)
        return given.form not in (Form.STRING, Form.OBJECT) and objects < 2

    def _made_at(self, function: Function, record: str) -> int | None:
        """The slot in which a function gives a new object of this kind, if it does."""
        result, lineage = function.result, self.api.types.lineage
        slots = [
            n
            for n, each in enumerate(function.parameters)
            if each.type.kind is Kind.RECORD and record in lineage(each.type.name)
        ]
        is_new = function.style == "constructor" or words.MAKES(function.name)
        if result.kind is Kind.RECORD and record in lineage(result.name):
            if slots or result.reference or result.depth > 1:
                optional = all(function.parameters[n].optional for n in slots)
                return RESULT if slots and optional and is_new else None
            return RESULT if is_new or not function.parameters else None
        if len(slots) != 1 or function.style != "function" or not is_new:
            return None
        given = function.parameters[slots[0]].type
        if given.indirections == 2:
            return slots[0]
        fills = given.depth == 1 and not given.const and words.INITIALISES(function.name)
        kind = self.api.record(given.name)
        return slots[0] if fills and kind.complete and not kind.is_class else None


def is_driver(function: Function) -> bool:
    """Whether it moves an object on, so that what may follow it is unknown."""
    name = function.name
    subject = next((p.type for p in function.parameters if p.type.kind is Kind.RECORD), None)
    if subject is None or subject.const or words.COPIES(name):
        return False
    return bool(words.ADVANCES(name)) and not words.PRINTS(name)


def takes_note(function: Function) -> bool:
    """Whether its name suggests that it only sets up the reading of its input."""
    name = function.name
    return function.style == "constructor" or bool(words.CHANGES(name) or words.MAKES(name))


def _may_be_called(function: Function) -> bool:
    # A trial stops a call that reaches the network, but may not find the input that gets there.
    refused = words.IS_UNSAFE(function.qualified) or words.USES_NETWORK(function.name)
    return not (refused or words.IS_HIDDEN(function.scope))


def _is_use(function: Function) -> bool:
    name = function.name
    if _ends(function) or words.CHANGES(name) or words.MAKES(name):
        return False
    if words.PRINTS(name) == "to" and function.result.kind is Kind.RECORD:
        return False  # a cast
    if function.style == "constructor" or _TRUSTS_ITS_INPUT.search(function.comment):
        return False
    if (given := input_of(function)) and given.form is not Form.COPY:
        return bool(words.INSPECTS(name)) and given.form <= Form.OBJECT
    return any(kind(name) for kind in (words.PRINTS, words.COPIES, words.ADVANCES, words.INSPECTS))


def _only_reads(method: Function, record: str) -> bool:
    others = (each.type for each in method.parameters[1:] if each.type.name == record)
    return method.parameters[0].type.name == record or all(each.const for each in others)


def _ends(function: Function) -> bool:
    return bool(words.DESTROYS(function.name) or words.CLEANS(function.name))


def _promise(function: Function) -> int:
    if words.PARSES(function.name):
        return 0
    given = input_of(function)
    notes_data = takes_note(function) and given and given.form not in (Form.STRING, Form.OBJECT)
    return 1 if notes_data or words.TRANSFORMS(function.name) else 2


def _can_release(taken: Type, made: Type) -> bool:
    if made.kind is Kind.RECORD:
        return taken.kind is Kind.RECORD and taken.name == made.name
    return taken.depth == 1 and (taken.kind is Kind.VOID or taken.name == made.name)


def _successes(members: Sequence[str]) -> list[str]:
    """The one that is named for success, or else the first few that are not named for failure."""
    named = (m for m in members if words.SUCCESS(m) or re.search(r"(?i)no_err", m))
    if good := [member for member in named if "not" not in words.words(member)]:
        return good[:1]
    return [member for member in members if not words.FAILURE(member)][:3] or [*members[:1]]


def _documented_success(function: Function) -> str:
    return next((c for c, said in _SUCCESS_IN_COMMENT.items() if said.search(function.comment)), "")
