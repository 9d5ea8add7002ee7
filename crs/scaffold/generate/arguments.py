"""The arguments that are no objects of the library: the input, buffers, numbers and callbacks."""

import re

from crs.scaffold.generate import words
from crs.scaffold.generate.api import Function, declaration
from crs.scaffold.generate.draft import Call, Draft, Unusable, Value, noun
from crs.scaffold.generate.harness import Doubt
from crs.scaffold.generate.roles import (
    Form,
    bounds,
    has_doubtful_bound,
    is_length,
    is_path,
    is_user_data,
    measures_input,
)
from crs.scaffold.generate.types import Kind, Type
from crs.scaffold.generate.usage import NULL

_TERMINATED = re.compile(r"(?i)must be (nul|null|zero|0)\W?terminated")


class Arguments:
    """Each method adds any statements that an argument needs, and may raise `Unusable`."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._body, self._catalog = draft, draft.body, draft.catalog
        self._api, self._usage = draft.api, draft.usage
        self._period = 1

    def give_input(self, call: Call, slot: int, form: Form) -> None:
        function, inputs = call.function, self._draft.inputs
        kind = function.parameters[slot].type
        if form in (Form.STRING, Form.OBJECT) and function is self._draft.recipe.entry:
            forms = [form] if words.WRITES(function.name) else [form, Form.PATH]
            form = self._draft.choose("path", Doubt.PATH, forms)
        if form is Form.STREAM:
            text = "&" * kind.depth + inputs.stream()
        elif form is Form.FILE:
            text = inputs.file()
        elif form is Form.PATH:
            text = _cast(kind, inputs.path()) if kind.depth else f"{kind.spelling}({inputs.path()})"
        elif form is Form.OBJECT and kind.kind is Kind.STRING:
            text = inputs.string()
        elif form is Form.OBJECT:
            parts = "data, data + size" if kind.kind is Kind.VECTOR else "(const char *)data, size"
            text = self._body.variable("input")
            inputs.start.append(f"const {kind.spelling} {text}({parts});")
        elif form is Form.COPY:
            text = _cast(kind, inputs.text("copy"))
        elif form is Form.STRING:
            self._draft.guesses_string |= not kind.is_text
            text = _cast(kind, inputs.text())
        else:
            text = self._bytes(function, slot)
        call.arguments[slot] = text
        if (bound := bounds(function).get(slot)) is not None:
            self._bound(call, bound, text, "size")

    def make(self, call: Call, slot: int) -> str:
        function = call.function
        parameter = function.parameters[slot]
        kind = parameter.type
        if slot in bounds(function):
            return self._buffer(call, slot)
        if kind.is_scalar and (not kind.indirections or (kind.const and not kind.depth)):
            return self._number(function, slot)
        if kind.kind is Kind.FUNCTION:
            return self.stub(parameter.name, kind) or self._draft.null(function, slot)
        if kind.indirections == 2 and kind.kind is not Kind.OTHER:
            text = self._local(parameter.name or noun(kind), kind, NULL)
            if not words.END(parameter.name):
                call.filled.append(Value(text.lstrip("&"), kind, True, slot))
            return text
        if (kind.is_text or kind.kind in (Kind.STRING, Kind.VIEW)) and (
            kind.const or not kind.indirections
        ):
            return self._word(function, slot)
        if kind.kind is Kind.VOID and kind.depth == 1:
            has_callback = any(each.type.kind is Kind.FUNCTION for each in function.parameters)
            if is_user_data(parameter) or has_callback:
                return NULL
        elif kind.kind is Kind.FILE and kind.depth == 1 and words.PRINTS(function.name):
            return self._draft.inputs.sink()
        elif kind.kind is Kind.OSTREAM and kind.indirections == 1:
            self._draft.inputs.headers.add("sstream")
            self._body.add(f"std::ostringstream {(name := self._body.variable('output'))};")
            return "&" * kind.depth + name
        elif kind.indirections == 1 and not kind.const and not kind.is_bytes:
            # A number that is named like an output may be the first of many.
            if kind.is_scalar and (is_length(parameter) or not words.BUFFER(parameter.name)):
                return self._local(parameter.name, kind, "0")
            if kind.kind in (Kind.STRING, Kind.VECTOR):
                return self._local(parameter.name or "output", kind, "")
        if kind.depth and (parameter.optional or self._usage.mostly_null(function.name, slot)):
            return NULL
        if kind.is_text and words.ERROR(parameter.name):
            # More than any header asks its callers to keep for a message.
            self._body.add(f"char {(name := self._body.variable(parameter.name))}[4096] = {{0}};")
            return name
        is_output = words.TARGET(parameter.name) or words.BUFFER(parameter.name)
        if kind.is_text and parameter.name and not (is_output or is_path(function, slot)):
            return self._draft.null(function, slot)
        raise Unusable

    def stub(self, wanted: str, kind: Type) -> str:
        """A callback that does nothing, unless the library would rely on its answer."""
        result = kind.result
        if not result or result.indirections or words.SUPPLIES(f"{wanted} {kind.name}"):
            return ""
        if not (result.is_scalar or result.kind is Kind.VOID) or "(" in "".join(kind.parameters):
            return ""
        listed = (
            p if p == "..." else declaration(p, f"a{n}") for n, p in enumerate(kind.parameters)
        )
        answer = "" if result.kind is Kind.VOID else f" return ({result.spelling})0; "
        name = self._body.variable(f"ignore_{wanted or 'call'}")
        self._draft.stubs[name] = (
            f"static {result.spelling} {name}({', '.join(listed) or 'void'}) {{{answer}}}"
        )
        return name

    def _bytes(self, function: Function, slot: int) -> str:
        """With no byte to spare if it can be, so that the sanitizer sees a read past the end."""
        kind = function.parameters[slot].type
        length = function.parameters[bounds(function)[slot]].type
        # Beside a string, a pointer to a length may be for the result's.
        may_be_string = kind.is_text and (
            (length.indirections and not length.is_bytes) or has_doubtful_bound(function, slot)
        )
        ends = [True] if may_be_string or _TERMINATED.search(function.comment) else [False, True]
        if self._draft.choose(f"termination for {function.signature}", Doubt.TERMINATION, ends):
            return _cast(kind, self._draft.inputs.text())
        return "data" if kind.spelling == "const uint8_t *" else f"({kind.spelling})data"

    def _bound(self, call: Call, slot: int, start: str, length: str) -> None:
        parameter = call.function.parameters[slot]
        kind = parameter.type
        if kind.is_bytes:
            call.arguments[slot] = f"{start} + {length}"
            return
        if kind.bits < 32 and length != "size":
            raise Unusable
        self._draft.largest = min(self._draft.largest, (1 << kind.bits - kind.signed) - 1)
        if kind.indirections:
            call.arguments[slot] = self._local(parameter.name or "length", kind, length)
        else:
            call.arguments[slot] = (
                length if kind.spelling == "size_t" else f"({kind.spelling}){length}"
            )

    def _local(self, wanted: str, kind: Type, value: str) -> str:
        """The argument for a new variable that the callee may write to."""
        name = self._body.variable(wanted)
        if not (spelling := kind.spelling if kind.reference else kind.pointee):
            raise Unusable
        if kind.kind is Kind.ENUM and kind.indirections == 1:
            value = f"({spelling}){value}"
        self._body.add(f"{declaration(spelling, name)}{f' = {value}' if value else ''};")
        return name if kind.reference else f"&{name}"

    def _buffer(self, call: Call, slot: int) -> str:
        function, body = call.function, self._body
        parameter, bound = function.parameters[slot], bounds(function)[slot]
        kind, length = parameter.type, function.parameters[bound]
        if kind.const and kind.is_bytes:
            self.give_input(call, slot, Form.BYTES)
            return call.arguments[slot]
        if kind.const or (kind.kind is Kind.RECORD and not self._api.record(kind.name).complete):
            raise Unusable
        self._draft.guesses_capacity |= bool(length.type.indirections) or not length.name
        name, capacity = body.variable(parameter.name or "output"), body.variable("capacity")
        roomy = f"4 * size + {65536 if kind.is_bytes else 256}"
        body.add(
            "// The output is sometimes too small, which the library must notice.",
            f"size_t {capacity} = size % 8 == 7 ? size / 8 + 1 : {roomy};",
        )
        element = "1" if kind.is_bytes else f"sizeof *{name}"
        cast = f"({kind.spelling})" * self._api.cpp
        body.add(f"{declaration(kind.spelling, name)} = {cast}calloc({capacity}, {element});")
        body.defer(f"free({name});")
        self._bound(call, bound, name, capacity)
        return name

    def _number(self, function: Function, slot: int) -> str:
        parameter = function.parameters[slot]
        kind = parameter.type
        if is_length(parameter):
            # A test's number belongs to the test's own data.
            if words.LIMIT(parameter.name) and not bounds(function):
                return "1024"
            self._draft.guesses = True
            return self._draft.choose(
                f"slot {slot} of {function.signature}", Doubt.ARGUMENT, ["1", "0"]
            )
        options = self._catalog.options(function, slot)
        seen = [
            text
            for text in self._usage.constants(function.name, slot)
            if not function.scope and (text.isdigit() or set(text.split(" | ")) <= set(options))
        ]
        is_flags = bool(words.OPTIONS(parameter.name))
        if measures_input(function, slot):
            seen = [text for text in seen if not text.isdigit()]
        if kind.kind is Kind.ENUM:
            plain = next((text for text in (*seen, *options) if text in options), "")
            plain = f"({kind.spelling})0" if is_flags or not plain else plain
        else:
            plain = (
                "0" if is_flags else next(iter(seen), "1" if words.LEVEL(parameter.name) else "0")
            )
        if self._api.cpp and kind.kind is Kind.BOOL:
            plain, options = "false", ["true"] * bool(options)
        if (
            not self._draft.recipe.varied
            or len(values := dict.fromkeys([plain, *options, *seen[:4]])) < 2
        ):
            return plain
        if is_flags and kind.kind is Kind.INTEGER and len(options) > 1:
            values[" | ".join(options)] = None
        name = self._body.variable(f"{parameter.name or 'option'}_values")
        self._body.add(f"static const {kind.spelling} {name}[] = {{{', '.join(values)}}};")
        # The size picks one, so that an input is still just a file of the library's format.
        index = f"size / {self._period}" if self._period > 1 else "size"
        self._period += 1
        return f"{name}[{index} % {len(values)}]"

    def _word(self, function: Function, slot: int) -> str:
        """A string that is not the input."""
        parameter = function.parameters[slot]
        if words.FORMAT(parameter.name) or is_path(function, slot):
            if parameter.type.depth and self._usage.mostly_null(function.name, slot):
                return NULL
            raise Unusable
        seen = [text for text in self._usage.constants(function.name, slot) if len(text) < 40]
        if parameter.type.depth and (
            self._usage.mostly_null(function.name, slot) or NULL in seen[:1]
        ):
            return NULL
        made_up = '"UTF-8"' if words.ENCODING(parameter.name) else '"a"'
        self._draft.makes_up_string |= not seen or bool(function.scope)
        return next((text for text in seen if not function.scope), made_up)


def _cast(kind: Type, text: str) -> str:
    """Of a `char *`."""
    return text if kind.is_text or kind.kind is Kind.VOID else f"({kind.spelling}){text}"
