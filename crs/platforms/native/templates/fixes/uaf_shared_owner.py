"""Fixes for one object with two owners: count the reference, copy the object, or hand it over."""

import re
from collections.abc import Iterator

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.crash_context import CrashContext
from crs.platforms.native.templates.analysis.frees import Holder, frees, holders, tail
from crs.platforms.native.templates.analysis.syntax import Node, expression, tight
from crs.platforms.native.templates.buffers.length_variables import counts
from crs.platforms.native.templates.editing.statements import after, style_of
from crs.platforms.templating.fix import Fix, fix, swap, weighted

_DUPLICATOR = re.compile(r"(?i)\b(\w*(?:strdup|str_dup|dup_?str\w*|copy_?str\w*))\([^,()]*\)")


def owners(context: CrashContext) -> Iterator[Fix]:
    if context.is_freed and not context.moved:
        for holder in (each for each in holders(context) if each.lasting):
            ideas = [*_share(context, holder), *_shallow_copy(context, holder)]
            yield from weighted(holder.score, ideas)


def _shallow_copy(context: CrashContext, holder: Holder) -> Iterator[Fix]:
    """A whole struct is copied, and one of its pointers with it."""
    program, member = context.program, expression(holder.text)
    field, owner = member["field"].text, program.type_of(holder.function, member["argument"]).base
    if not (field and owner):
        return
    users = [*context.suspects, *program.users(field), *program.users(owner)]
    for function in dict.fromkeys(users):
        for statement, to, source in _copies(context, function, owner):
            kind, null = program.type_of(function, to + field), style_of(function).null
            later = [
                s for s in flow.stores_to(function, to + field) if s.node.start > statement.start
            ]
            why = f"{function.name}() copied a struct whole, so two of them had one `{field}`."
            if kind.base == "char" and not later:
                copy = f"{source}{field} ? {_duplicator(function)}({source}{field}) : {null}"
                lines = [f"{to}{field} = {copy};"]
                yield fix(after(function, statement, lines), f"{why} Each now has its own.", 1.2)
            if kind.of_bytes and not later:
                found = counts(context, function, expression(source + field), True)
                sizes = [size for size, score in found if score > 0.6]
                for size in sizes[-1:]:
                    style = style_of(function)
                    fill = style.block(
                        style.is_set(to + field), [f"memcpy({to}{field}, {source}{field}, {size});"]
                    )
                    lines = style.block(
                        style.is_set(source + field), [f"{to}{field} = malloc({size});", *fill]
                    )
                    yield fix(
                        after(function, statement, lines), f"{why} Each now has its own.", 1.15
                    )
            if not any(
                s.value.text == null and s.node.parent.parent is statement.parent for s in later
            ):
                lines = [f"{to}{field} = {null};"]
                changes = after(function, statement, lines)
                yield fix(changes, f"{why} The copy now starts without it.", 1.1 if later else 0.8)
            lines = [f"{source}{field} = {null};"]
            yield fix(after(function, statement, lines), f"{why} The copy now takes it over.", 0.65)


def _copies(
    context: CrashContext, function: Function, struct: str
) -> Iterator[tuple[Node, str, str]]:
    """Each statement that copies such a struct, with the prefixes of the members on both sides."""

    def prefix(node: Node, pointer: bool) -> str:
        if node.kind == "pointer_expression" and node.op == ("&" if pointer else "*"):
            return prefix(node.first.bare, not pointer)
        return tight(node.text) + ("->" if pointer else ".")

    copies = (c for c in function.calls if c.callee == "memcpy" and len(c.arguments) == 3)
    pairs = [(call, call.arguments[0].bare, call.arguments[1].bare) for call in copies]
    pairs += [
        (n, n["left"].bare, n["right"].bare) for n in function.body.find("assignment_expression")
    ]
    for node, to, source in pairs:
        kind, pointer = context.program.type_of(function, to), bool(node.callee)
        if kind.base == struct and len(kind.levels) == pointer and not source.callee:
            yield node.statement, prefix(to, pointer), prefix(source, pointer)


def _share(context: CrashContext, holder: Holder) -> Iterator[Fix]:
    """Where the holder got its pointer, two owners were made of one."""
    program, field = context.program, tail(holder.text)
    held = program.type_of(holder.function, holder.text)
    freed = (free.pointer for free in frees(context, context.freed))
    wanted = {field, *(tail(pointer) for pointer in freed if not pointer.isidentifier())}
    for function in dict.fromkeys(user for name in sorted(wanted) for user in program.users(name)):
        for store in flow.stores(function):
            value, statement = store.value.bare, store.node.statement
            if tail(store.target) not in wanted or store.target in function.variables:
                continue
            is_place = value.kind in ("identifier", "field_expression", "subscript_expression")
            if not is_place or value.text in flow.NULLS:
                continue
            if program.type_of(function, store.target).base != held.base and not held.of_bytes:
                continue
            if re.search(r"(?i)next|prev", tail(store.target)):
                continue
            given = flow.definitions(function, value.text, store.node)
            fresh = any(re.search(r"(?i)alloc|dup|new", s.value.bare.callee) for s in given)
            freed_here = any(site.function is function for site in context.freed)
            if (fresh and not freed_here) or statement.kind != "expression_statement":
                continue
            weight = 1.15 if context.is_guilty(store.node) else 0.8
            kind = program.type_of(function, store.target)
            start = f"{function.name}() let `{store.target}` share `{value.text}`,"
            start += " which is freed on its own."
            for other in flow.stores_to(function, store.target):
                if re.search(r"(?i)copy|dup|clone", other.value.bare.callee) and function.sees(
                    other.value.text, store.node
                ):
                    branch = statement.inside("if_statement")
                    arms = {
                        *branch["consequence"].statements,
                        *branch["alternative"].first.statements,
                    }
                    twin = other.node.statement
                    old, new = (
                        (branch, twin) if arms == {statement, twin} else (store.value, other.value)
                    )
                    yield fix(
                        swap(old, new.text), f"{start} It now always has a copy.", 1.2 * weight
                    )
            counter = program.reference_count(kind)
            if counter and not re.search(
                rf"{counter}\s*(\+\+|\+=)|\+\+[\w>-]*{counter}|(?i:ref|retain)\w*\(", function.text
            ):
                changes = after(function, statement, [f"{value.text}->{counter}++;"])
                yield fix(changes, f"{start} It now takes a reference.", 1.2 * weight)
            if kind.of_bytes and kind.base == "char":
                copy = f"{_duplicator(function)}({value.text})"
                if not value.text.isidentifier() and not flow.known_set(value.text, store.node):
                    copy = f"{value.text} ? {copy} : {style_of(function).null}"
                score = (1.15 if tail(value.text) == field else 0.95) * weight
                yield fix(swap(store.value, copy), f"{start} It now has a copy.", score)
            root = program.declaration(function, expression(re.split(r"\W", value.text)[0]))
            const = "const" in root.parent.parent.text
            if (value.text not in function.variables or freed_here) and not const:
                changes = after(function, statement, [f"{value.text} = {style_of(function).null};"])
                yield fix(changes, f"{start} It now takes it over.", 0.7 * weight)


def _duplicator(function: Function) -> str:
    names = _DUPLICATOR.findall(function.source.code)
    return max(names, key=names.count, default="strdup")
