"""Writes the harness of a recipe: it makes what each call needs, and releases what it gives."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from crs.scaffold.generate import words
from crs.scaffold.generate.api import Function, declaration
from crs.scaffold.generate.arguments import Arguments
from crs.scaffold.generate.catalog import Catalog, is_driver
from crs.scaffold.generate.draft import Call, Draft, Unusable, Value, noun
from crs.scaffold.generate.harness import Doubt, Harness, Recipe
from crs.scaffold.generate.roles import bounds, input_of
from crs.scaffold.generate.types import Kind, Type
from crs.scaffold.generate.usage import NULL, RESULT

_DEEPEST_MAKING = 3
_MOST_MAKERS, _MAKERS_LOOKED_AT = 2, 12
_CATCH = "} catch (...) {\n    // An exception is how the library rejects an input.\n}"


def compose(catalog: Catalog, recipe: Recipe) -> Harness | None:
    with suppress(Unusable):
        return _Composer(catalog, recipe).harness()
    return None


class _Composer:
    """`making` has the kinds of object that are being made, each for the one before."""

    def __init__(self, catalog: Catalog, recipe: Recipe, making: Sequence[str] = ()) -> None:
        self._draft = draft = Draft(catalog, recipe)
        self._catalog, self._body, self._arguments = catalog, draft.body, Arguments(draft)
        self._api, self._usage = catalog.api, catalog.usage
        self._making = list(making)
        self._live: list[Value] = []

    def harness(self) -> Harness:
        recipe = self._draft.recipe
        given = self._call(recipe.entry, takes_input=True, followed=bool(recipe.uses))
        self._live = [value for value in given if value.type.kind is Kind.RECORD]
        objects = tuple(dict.fromkeys(value.type.name for value in self._live))
        for use in recipe.uses:
            with self._body.scope():
                if readers := self._catalog.readers_of_part(use):
                    self._read_part(use, readers)
                elif is_driver(use) and (
                    words.ITERATES(use.name) or use.name in self._usage.repeated
                ):
                    step = self._body.variable("step")
                    self._body.open(f"for (size_t {step} = 0; {step} <= size; {step}++)")
                    self._call(use, takes_input=True, until_failure=True)
                else:
                    self._call(use, takes_input=True)
        return self._draft.finish(objects)

    def _read_part(self, opener: Function, readers: Sequence[Function]) -> None:
        part = self._call(opener, followed=True)[0]
        reader = self._draft.choose(f"reader after {opener.signature}", Doubt.ARGUMENT, readers)
        slot = next(n for n, p in enumerate(reader.parameters) if p.type.name == part.type.name)
        self._call(reader, subject=(slot, part))
        # Only a run that gets this far shows that both objects are released rightly.
        self._draft.must_reach.append(reader.name)

    def _call(
        self,
        function: Function,
        *,
        takes_input: bool = False,
        followed: bool = False,
        until_failure: bool = False,
        subject: tuple[int, Value] | None = None,
    ) -> list[Value]:
        """Returns the objects that it gives or was given. What follows runs only if it worked."""
        call = Call(function)
        self._draft.called.append(function)
        if subject:
            call.arguments[subject[0]] = subject[1].passed_as(function.parameters[subject[0]].type)
            call.filled += [subject[1]] if subject[1].slot == subject[0] else []
        if takes_input and (given := input_of(function)):
            self._arguments.give_input(call, given.slot, given.form)
        for slot in range(self._count(call)):
            if slot not in call.arguments and slot not in bounds(function).values():
                kind = function.parameters[slot].type
                is_object = kind.kind is Kind.RECORD and kind.indirections < 2
                if is_object and slot not in bounds(function):
                    call.arguments[slot] = self._object(call, slot)
                else:
                    call.arguments[slot] = self._arguments.make(call, slot)
        if self._api.cpp and not self._body.is_protected:
            self._body.open("try", _CATCH)
        results = self._statement(call, followed, until_failure)
        return [*results, *call.filled, *call.objects]

    def _count(self, call: Call) -> int:
        """Default arguments are left to the library."""
        needed = [n for n, each in enumerate(call.function.parameters) if not each.optional]
        needed += [bound for n, bound in bounds(call.function).items() if n in needed]
        return max([*needed, *call.arguments], default=-1) + 1

    def _statement(self, call: Call, followed: bool, until_failure: bool) -> list[Value]:
        function, body = call.function, self._body
        result = function.result
        arguments = [call.arguments[slot] for slot in sorted(call.arguments)]
        text = f"{function.qualified}({', '.join(arguments)})"
        if function.style == "method":
            owner = f"{arguments[0][1:]}->" if arguments[0][0] == "*" else f"{arguments[0]}."
            text = f"{owner}{function.name}({', '.join(arguments[1:])})"
        given = []
        is_object = result.kind is Kind.RECORD and result.depth < 2
        if is_object or (result.depth and not result.const and result.kind is not Kind.FUNCTION):
            name = body.variable(noun(result) if is_object else "result")
            given.append(Value(name, result, bool(result.depth)))
            if function.style == "constructor":
                body.add(f"{result.spelling} {name}{_construction(arguments)};")
            else:
                spelling = "auto &&" if result.reference else result.spelling
                body.add(f"{declaration(spelling, name)} = {text};")
            if until_failure and result.depth:
                body.add(f"if ({name} == NULL)", "    break;")
        checks = [] if given else self._catalog.successes(function)
        # A pointer that was filled shows for itself whether there is something to release.
        structs = [value for value in call.filled if not value.is_pointer]
        if checks and (followed or until_failure or structs):
            check = self._draft.choose(f"success of {function.signature}", Doubt.SUCCESS, checks)
        elif checks and call.filled:
            check = self._draft.choose(
                f"check of {function.signature}", Doubt.RELEASE, ["?", *checks]
            )
        else:
            check = "?"
        if until_failure and check == "?" and not result.depth:
            raise Unusable
        early = [value for value in call.filled if value.is_pointer and followed]
        for value in early:
            self._release(value, function, guarded=True)
        if check != "?":
            end = "} else {\n    break;\n}" if until_failure else "}"
            body.open(f"if ({f'{text} {check}'.strip()})", end)
        elif not given:
            body.add(f"{text};")
        for value in (*call.filled, *given):
            needed = followed and value.is_pointer and value.type.kind is Kind.RECORD
            # Of several pointers, one may be for an error, and so be null when all went well.
            needed = needed and not _is_for_errors(function, value)
            if needed:
                body.open(f"if ({value.name} != NULL)")
            if value not in early:
                self._release(value, function, guarded=value.is_pointer and not needed)
        call.filled = [value for value in call.filled if not _is_for_errors(function, value)]
        return given

    def _release(self, value: Value, maker: Function, *, guarded: bool) -> None:
        kind, catalog = value.type, self._catalog
        is_class = kind.kind is Kind.RECORD and self._api.record(kind.name).is_class
        if kind.const or (not value.is_pointer and (is_class or kind.reference)):
            return
        if not value.is_pointer and kind.kind is not Kind.RECORD:
            return
        destructors = catalog.destructors(kind, maker, value.slot)
        ways = [f"{f.qualified}({value.passed_as(f.parameters[0].type)});" for f in destructors]
        plain = f"free({value.name});"
        if is_class:
            is_new = words.MAKES(maker.name)
            ways += [f"delete {value.name};", ""] if is_new else ["", f"delete {value.name};"]
        elif not value.is_pointer or (kind.kind is Kind.RECORD and ways):
            ways.append("")
        elif kind.kind is Kind.RECORD:
            ways = ["", plain]
        elif self._usage.after(maker.name, value.slot)["free"]:
            ways = [plain, *ways, ""]
        else:
            ways += [plain, ""]
        # A short trial seldom has a lookup succeed, and so would not show a wrong release.
        if value.slot == RESULT and kind.kind is Kind.RECORD and _looks_up(maker):
            ways.sort(key=bool)
        key = f"release of slot {value.slot} of {maker.signature}"
        if way := self._draft.choose(key, Doubt.RELEASE, ways):
            self._draft.called += [f for f in destructors if way.startswith(f"{f.qualified}(")]
            self._body.defer(f"if ({value.name} != NULL) {way}" if guarded else way, key)
        elif value.is_pointer or destructors:
            self._draft.borrows = True

    def _object(self, call: Call, slot: int) -> str:
        function, usage = call.function, self._usage
        parameter = function.parameters[slot]
        kind = parameter.type
        for value in self._live:
            fits = kind.const or not value.type.const or not kind.indirections
            if fits and kind.name in self._api.types.lineage(value.type.name):
                # Few functions allow for one object being both their source and their target.
                others = (p.type for n, p in enumerate(function.parameters) if n != slot)
                if any(o.name == kind.name and not (o.const and kind.const) for o in others):
                    raise Unusable
                return value.passed_as(kind)
        if kind.name in self._making or len(self._making) >= _DEEPEST_MAKING:
            return self._draft.null(function, slot)
        record = self._api.record(kind.name)
        # Such as a macro for one of the library's tables.
        named = [c for c in usage.constants(function.name, slot) if c.isidentifier() and c != NULL]
        if named and kind.depth and not usage.seen(function.name, slot):
            return named[0]
        ways: list[Callable[[], Value | None]] = [
            partial(self._made, *maker) for maker in self._makers(kind.name, function, slot)
        ]
        before = usage.before(function.name, slot)
        if record.complete and not record.is_class:
            is_fresh = before[""] and before[""] >= max(before.values())
            ways.insert(0 if is_fresh else len(ways), partial(self._zeroed, call, slot))
        if kind.depth and (usage.mostly_null(function.name, slot) or parameter.optional):
            ways.insert(0, lambda: None)
        elif kind.depth and (slot or self._making):
            ways.append(lambda: None)
        self._making.append(kind.name)
        made = self._draft.choose(f"slot {slot} of {function.signature}", Doubt.ARGUMENT, ways)()
        self._making.pop()
        if made is None:
            return self._draft.null(function, slot)
        if made not in call.filled:
            call.objects += [] if kind.const else [made]
            if function is self._draft.recipe.entry:
                self._set_up(made, function, slot)
        return made.passed_as(kind)

    def _makers(self, record: str, user: Function, slot: int) -> list[tuple[Function, int]]:
        """Those whose own arguments can be supplied."""
        found: list[tuple[Function, int]] = []
        for maker in self._catalog.makers(record, user, slot)[:_MAKERS_LOOKED_AT]:
            if len(found) < _MOST_MAKERS:
                with suppress(Unusable):
                    self._rehearsal(record)._made(*maker)
                    found.append(maker)
        return found

    def _rehearsal(self, record: str) -> "_Composer":
        return _Composer(self._catalog, Recipe(self._draft.recipe.entry), [*self._making, record])

    def _made(self, maker: Function, slot: int) -> Value:
        subject = None
        if slot != RESULT and (kind := maker.parameters[slot].type).indirections == 1:
            subject = slot, self._struct(maker.parameters[slot].name, kind, slot)
        given = self._call(maker, followed=True, subject=subject)
        if not (made := [value for value in given if value.slot == slot]):
            raise Unusable
        return made[0]

    def _set_up(self, value: Value, user: Function, slot: int) -> None:
        wanted = user.parameters[slot].type.name
        for setup in self._catalog.setups(user, slot):
            at = next(n for n, p in enumerate(setup.parameters) if p.type.name == wanted)
            subject = at, Value(value.name, value.type, value.is_pointer)
            with suppress(Unusable):
                self._rehearsal(value.type.name)._call(setup, subject=subject)
                # What is made for it may be kept by the object, so it lives as long.
                self._call(setup, subject=subject)

    def _struct(self, wanted: str, kind: Type, slot: int) -> Value:
        name = self._body.variable(wanted or noun(kind))
        if not (spelling := kind.pointee if kind.depth else kind.spelling):
            raise Unusable
        self._body.add(f"{spelling} {name};", f"memset(&{name}, 0, sizeof {name});")
        return Value(name, kind, False, slot)

    def _zeroed(self, call: Call, slot: int) -> Value:
        """A struct that the callee fills, or one of options and callbacks."""
        parameter = call.function.parameters[slot]
        kind = parameter.type
        value = self._struct(parameter.name, kind, slot)
        fields = self._api.record(kind.name).fields
        for name, printed in fields.items():
            member = self._api.types.resolve(printed, f"{kind.name}::")
            if member.kind is Kind.FUNCTION and (stub := self._arguments.stub(name, member)):
                self._body.add(f"{value.name}.{name} = {stub};")
        is_fresh = self._usage.before(call.function.name, slot)[""]
        self._draft.guesses |= kind.const or not (is_fresh or _is_for_errors(call.function, value))
        call.filled += [value] if kind.indirections and not kind.const else []
        return value


def _construction(arguments: Sequence[str]) -> str:
    return f"({', '.join(arguments)})" if arguments else ""


def _looks_up(function: Function) -> bool:
    within = any(each.type.kind is Kind.RECORD for each in function.parameters)
    return within and bool(words.BORROWS(function.name)) and not words.MAKES(function.name)


def _is_for_errors(function: Function, value: Value) -> bool:
    named = function.parameters[value.slot].name if value.slot != RESULT else ""
    return bool(words.ERROR(f"{named} {value.type.name}"))
