"""The variables that say where a buffer ends, found by how they are used and named."""

import re
from collections import defaultdict
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import allocation
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.sums import ZERO, Sum, linear
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import Node, expression

_END = re.compile(r"(?i)end|lim|stop|eof|max|^e$|last")
_CAPACITY = re.compile(r"(?i)cap|alloc|max|size|sz|room|space|avail|limit")
_LENGTH = re.compile(r"(?i:len|count|cnt|num|used|total|bytes|left|remain|size|sz)|^n($|[A-Z_a-z])")
_POSITION = re.compile(r"(?i)pos|off|idx|index|cur|start|flag|type|mode")


def _words(name: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return {word.lower().rstrip("s").removesuffix("ie").removesuffix("y") for word in words} - {""}


def _related(one: str, other: str) -> bool:
    return any(len(word) > 2 and word in other.lower() for word in _words(one)) or (
        other.lower().startswith(one.lower()) and len(one) > 1
    )


def implied(function: Function, pointer: str, at: Node, write: bool) -> Iterator[tuple[Sum, float]]:
    """The length that a function takes a buffer to have, going by how it uses it elsewhere."""
    # A count that falls by whatever the pointer gains is what is left.
    for move in flow.stores_to(function, pointer):
        for other in flow.stores(function) if move.step is not None else ():
            opposite = other.step is not None and move.step and other.step + move.step == ZERO
            if opposite and other.node.statement in move.node.statement.siblings:
                yield Sum.term(other.target), 0.5 if write else 0.9
    if write or flow.advanced(function, pointer):
        return
    for element in function.body.find("subscript_expression"):
        if element["argument"].text == pointer and at.statement is not element.statement:
            for fact in flow.facts(function, element):
                limit = linear(element["index"]) - fact.excess + 1
                plain = len(limit.terms) == 1 and limit == Sum.term(limit.names[0])
                if plain and limit.names[0] not in element["index"].paths:
                    yield limit, 0.86


def ends(
    program: CProgram, function: Function, pointer: str, at: Node
) -> Iterator[tuple[Sum, float]]:
    """Pointers to the end, as the distance to them."""
    kind, here = program.type_of(function, pointer), Sum.term(pointer)
    kin = {pointer}
    for store in flow.stores(function):
        if store.target == pointer:
            kin.update(set(linear(store.value).added[:1]) - set(flow.NULLS))
    for test in function.body.find("binary_expression"):
        difference = linear(test["left"]) - linear(test["right"])
        if test.op in (*flow.OPPOSITE, "-") and (own := kin & set(difference.names)):
            sign = difference.factor(min(own))
            for name, factor in difference.terms:
                alike = program.type_of(function, name).of_bytes == kind.of_bytes
                if factor == -sign and alike and _is_end(program, function, name, kind.levels, kin):
                    named = _END.search(name.rpartition(">")[2])
                    if named or test.op != "-":
                        score = (0.95 if named else 0.6) - 0.05 * (pointer not in own)
                        yield Sum.term(name) - here, score
    for name in function.variables:
        if _END.search(name) and _is_end(program, function, name, kind.levels, kin):
            given = flow.definitions(function, name, at)
            if any(kin & set(linear(store.value).added) for store in given):
                yield Sum.term(name) - here, 0.95
            elif name in function.parameters and program.type_of(function, name) == kind:
                yield Sum.term(name) - here, 0.8 if kin & set(function.parameters) else 0.5
    for member in map(expression, sorted(kin)):
        if member.kind == "field_expression":
            owner = program.type_of(function, member["argument"])
            for name, other in program.fields(owner).items():
                if _END.search(name) and other == kind and name != member["field"].text:
                    end = f"{member['argument'].text}{member.op}{name}"
                    yield Sum.term(end) - here, 0.85


def _is_end(
    program: CProgram, function: Function, name: str, levels: tuple[str, ...], kin: set[str]
) -> bool:
    if name in kin or name in flow.NULLS or flow.advanced(function, name):
        return False
    return bool(levels) and program.type_of(function, name).levels == levels


def lengths(
    program: CProgram, function: Function, pointer: str, write: bool
) -> Iterator[tuple[str, float]]:
    """The parameters that may be the length of another."""
    names = function.parameters
    for number, name in enumerate(names):
        kind = program.type_of(function, name)
        counted = kind.levels == ("*",) and kind.element.width > 2 and _LENGTH.search(name)
        if (kind.levels and not counted) or name == pointer or _POSITION.search(name):
            continue
        distance = number - names.index(pointer)
        sized = _LENGTH.search(name) or _CAPACITY.search(name)
        follows_another = (
            distance != 1 and number and program.type_of(function, names[number - 1]).levels
        )
        if sized and _related(pointer, name):
            score = 0.95
        elif distance == 1:
            score = 0.9 if sized else 0.5
        elif distance == -1 and sized:
            score = 0.5 if follows_another else 0.8
        elif write and _CAPACITY.search(name):
            score = 0.45 if follows_another else 0.7
        else:
            score = 0.3 if sized else 0
        if score:
            yield (f"*{name}", score * 0.7) if counted else (name, score)


def counts(
    context: CrashContext, function: Function, pointer: Node, write: bool
) -> Iterator[tuple[Sum, float]]:
    """For a pointer that is a member or a global, the members or globals that count its room."""
    program = context.program
    field = pointer["field"].text or pointer.text
    prefix = pointer.text.removesuffix(field)
    if prefix:
        siblings = program.fields(program.type_of(function, pointer["argument"]))
    else:
        names = {n for f in program.users(field) for n in f.body.paths - f.variables.keys()}
        near = sorted(n for n in names if n.isidentifier() and not n.isupper())
        sized = (name for name in near if _LENGTH.search(name) or _CAPACITY.search(name))
        siblings = {name: program.type_of(function, name) for name in sized}
    numbers = [name for name, kind in siblings.items() if not kind.levels and kind.base]
    scores: dict[Sum, float] = defaultdict(float)
    order = list(siblings)
    for name in numbers:
        if (_CAPACITY.search(name) or _LENGTH.search(name)) and not _POSITION.search(name):
            score = 0.45 + 0.2 * _related(field, name)
            score += 0.1 * bool((_CAPACITY if write else _LENGTH).search(name))
            if field in order:
                score += 0.1 / abs(order.index(name) - order.index(field))
            scores[Sum.term(name)] = score
    sizes = set()
    for used, score in _used_as_size(context, function, pointer, field, numbers, write):
        sizes.add(used)
        if used is not None:
            scores[used] = max(scores[used], score) + 0.01
    for size, score in scores.items():
        # A size that no member keeps holds only if the buffer never has another.
        fixed = not size.paths & set(numbers) and sizes != {size}
        named = size.map(
            lambda text: Sum.term(re.sub(r"\w+", lambda m: prefix * (m[0] in numbers) + m[0], text))
        )
        yield named, min(score, 1) * (0.4 if fixed else 1)


def _used_as_size(
    context: CrashContext,
    function: Function,
    pointer: Node,
    field: str,
    numbers: list[str],
    write: bool,
) -> Iterator[tuple[Sum | None, float]]:
    """Sizes in terms of the bare names of members, from the allocations and the checks."""
    program = context.program
    kind = program.type_of(function, pointer)
    own = program.declaration(function, pointer)

    def is_own(user: Function, text: str) -> bool:
        node = expression(text)
        return (node["field"].text or text) == field and program.declaration(user, node) is own

    for user in program.users(field):
        for store in flow.stores(user):
            if not store.value or not is_own(user, store.target):
                continue
            prefix = store.target.removesuffix(field)
            sources = [store, *flow.definitions(user, store.value.bare.text, store.node)]
            made = next(filter(None, (allocation(program, user, s.value) for s in sources)), None)
            size = made.elements(kind) if made else None
            if size is not None:
                kept = _kept(user, size, prefix, numbers)
                on_stack = any(site.function is user for site in context.allocated)
                yield kept, (0.95 if write else 0.85) - 0.15 * (not on_stack)
        for index in user.body.find("subscript_expression"):
            if is_own(user, index["argument"].text):
                prefix = index["argument"].text.removesuffix(field)
                for fact in flow.facts(user, index):
                    limit = linear(index["index"]) - fact.excess
                    name = "".join(limit.added).removeprefix(prefix)
                    if len(limit.terms) == len(limit.added) == 1 and name in numbers:
                        yield Sum.term(name), 0.72 if write else 0.88


def _kept(user: Function, size: Sum, prefix: str, numbers: list[str]) -> Sum | None:
    """A size in terms of the members that the allocating function keeps it in."""
    kept = {
        store.target.removeprefix(prefix): linear(store.value)
        for store in flow.stores(user)
        if store.value
        and store.target.startswith(prefix)
        and store.target.removeprefix(prefix) in numbers
    }
    # Of two members with the same value, the one named as a capacity stays equal to it.
    for name in sorted(kept, key=lambda name: not _CAPACITY.search(name)):
        value = kept[name]
        if (value.terms or value == size) and not (size - value).terms:
            return Sum.term(name) + (size - value)
    aliases = {
        value.names[0]: name for name, value in kept.items() if value == Sum.term(str(value))
    }
    unknown = {path for path in size.paths if path in user.variables} - aliases.keys()
    if unknown - set(re.findall(r"\w+", prefix)):
        return None
    bare = size.renamed(aliases).map(lambda text: Sum.term(text.replace(prefix, "")))
    return None if bare.paths & (user.variables.keys() - set(numbers)) else bare
