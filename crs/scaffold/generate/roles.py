"""The roles of a function's parameters: which is a buffer's length, and which takes the input."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from crs.scaffold.generate import words
from crs.scaffold.generate.api import Function, Parameter
from crs.scaffold.generate.types import Kind

_FOR_TEXT = re.compile(r"(?i)str(?!eam|uct|ide)|text|utf|u8|name")
_FILE_NAMED = words.Words(r"file\w* path")


class Form(IntEnum):
    """How a function takes the input. The earlier ones show more bugs, or cost less."""

    BYTES = 0
    COPY = 1  # bytes that it may write to
    STRING = 2
    OBJECT = 3  # a string, a view or a vector of the C++ library
    STREAM = 4
    FILE = 5
    PATH = 6


@dataclass(frozen=True)
class Input:
    """The parameter that gets the fuzzer's bytes."""

    slot: int
    form: Form


@lru_cache(maxsize=1 << 12)
def bounds(function: Function) -> dict[int, int]:
    """For each parameter that is a buffer, the one that has its length or points to its end."""
    parameters = function.parameters
    found: dict[int, int] = {}
    buffers = [n for n, each in enumerate(parameters) if _may_be_buffer(each)]
    lengths = [n for n, each in enumerate(parameters) if is_length(each)]

    def pair(buffer: int, bound: int) -> None:
        if not {buffer, bound} & {*found, *found.values()}:
            found[buffer] = bound

    for n in buffers:
        if n + 1 in buffers and words.END(parameters[n + 1].name) and parameters[n].type.is_bytes:
            pair(n, n + 1)
    near = sorted(((b, n) for b in buffers for n in lengths), key=lambda p: abs(p[1] - p[0] - 0.1))
    for buffer, length in near:
        if _named_alike(parameters[buffer].name, parameters[length].name):
            pair(buffer, length)
    for buffer, length in near:
        one, other = parameters[buffer], parameters[length]
        if _named_apart(one.name, other.name) or words.PATH(one.name):
            continue
        if one.type.is_bytes and (abs(length - buffer) == 1 or not other.type.indirections):
            if abs(length - buffer) <= 2 and not is_user_data(one):
                pair(buffer, length)
        elif length == buffer + 1 and not other.type.indirections and one.type.is_scalar:
            pair(buffer, length)
    return found


def is_length(parameter: Parameter) -> bool:
    kind, name = parameter.type, parameter.name
    if kind.kind is not Kind.INTEGER or kind.bits < 16 or kind.indirections > 1:
        return False
    if words.NO_LENGTH(name):
        return False
    # A name that only the definition has was not chosen to tell a caller anything.
    if (parameter.unnamed or not name) and not (
        kind.indirections or (kind.signed and kind.bits < 64)
    ):
        return True
    return bool(name and (words.LENGTH(name) or "size" in kind.spelling))


def is_user_data(parameter: Parameter) -> bool:
    return parameter.type.kind is Kind.VOID and bool(words.USER_DATA(parameter.name))


def is_path(function: Function, slot: int) -> bool:
    name = function.parameters[slot].name
    return bool(words.PATH(name) if name else _FILE_NAMED(function.name))


def input_of(function: Function) -> Input | None:
    found = [
        Input(slot, form)
        for slot in range(len(function.parameters))
        if slot not in bounds(function).values() and (form := _form(function, slot)) is not None
    ]
    # A buffer that may be written to is for the output, if anything else can be the input.
    return min(found, key=lambda each: (each.form is Form.COPY, _rank(each.form)), default=None)


def measures_input(function: Function, slot: int) -> bool:
    """Whether a number may be the input's length or a place in it, though it is no bound."""
    name, given = function.parameters[slot].name, input_of(function)
    if not given:
        return False
    follows = slot == given.slot + 1 and given.slot not in bounds(function)
    return bool(words.PLACE(name)) or (follows and not words.OPTIONS(name))


def has_doubtful_bound(function: Function, slot: int) -> bool:
    """Whether a buffer's bound is named for something else, as `max_errors` is."""
    buffer, bound = function.parameters[slot], function.parameters[bounds(function)[slot]]
    own = (words.LENGTH, words.BUFFER, words.SOURCE, words.CONTENT)
    foreign = any(not any(kind(word) for kind in own) for word in words.words(bound.name))
    return foreign and is_length(bound) and not _named_alike(buffer.name, bound.name)


def _rank(form: Form) -> int:
    """A plain string beside a buffer or a file is only a name or an option."""
    return Form.PATH + 1 if form in (Form.STRING, Form.OBJECT) else form


def _form(function: Function, slot: int) -> Form | None:
    parameter, name = function.parameters[slot], function.name
    kind = parameter.type
    reads = bool(words.PARSES(name)) or not words.WRITES(name)
    if words.FORMAT(parameter.name) or words.TARGET(parameter.name) or parameter.optional:
        return None
    if kind.is_bytes and slot in bounds(function):
        return Form.BYTES if kind.const else Form.COPY if words.PARSES(name) else None
    is_string = kind.is_text or (
        kind.is_bytes
        and kind.bits == 8
        and _FOR_TEXT.search(name + parameter.name)
        and _is_unbounded(function)
    )
    is_object = kind.kind in (Kind.STRING, Kind.VIEW, Kind.VECTOR) and not kind.depth
    if (is_string and kind.const) or (is_object and (kind.const or not kind.reference)):
        if is_path(function, slot):
            return Form.PATH if reads and kind.kind is not Kind.VECTOR else None
        return Form.STRING if is_string else Form.OBJECT
    if kind.is_text and words.PARSES(name) and not words.WRITES(name) and _is_unbounded(function):
        return Form.COPY if re.search(r"(?i)pars", name) else None
    if kind.kind is Kind.ISTREAM and kind.indirections == 1:
        return Form.STREAM
    return Form.FILE if kind.kind is Kind.FILE and kind.depth == 1 and reads else None


def _is_unbounded(function: Function) -> bool:
    return not any(is_length(each) and not each.type.depth for each in function.parameters)


def _may_be_buffer(parameter: Parameter) -> bool:
    kind = parameter.type
    is_array = (
        kind.depth == 1 and not kind.reference and (kind.is_scalar or kind.kind is Kind.RECORD)
    )
    return kind.is_bytes or (is_array and not is_length(parameter))


def _named_alike(buffer: str, length: str) -> bool:
    own = "".join(word for word in words.words(buffer) if word not in ("buf", "buffer", "p", "ptr"))
    if len(own) > 1 and own in "".join(words.words(length)):
        return True
    return any(side(buffer) and side(length) for side in (words.SOURCE, words.TARGET))


def _named_apart(buffer: str, length: str) -> bool:
    sides = (words.SOURCE, words.TARGET)
    return any(one(buffer) and other(length) for one, other in (sides, sides[::-1]))
