"""What is read from the definitions of a library's functions."""

import pytest

from crs.scaffold.generate.api import Function, Parameter
from crs.scaffold.generate.definitions import implementation_switch, with_parameter_names
from crs.scaffold.generate.types import Kind, Type

INT = Type(Kind.INTEGER, "int", "int")
PARSE = Function("parse", "", "function", (Parameter("", INT),), INT, "note.h", symbol="parse")


@pytest.mark.parametrize(
    ("parameter", "name"),
    [
        ("const char *const text", "text"),
        ("size_t len MAYBE_UNUSED", "len"),
        ("struct note *__restrict it", "it"),
        ("FILE *in", "in"),
        ("unsigned char key[KEY_size]", "key"),
        ("unsigned int", ""),
        ("char *const", ""),
        ("const std::string &", ""),
        ("int a, int b", ""),
    ],
)
def test_a_parameter_s_name(parameter, name):
    (named,) = with_parameter_names([PARSE], [f"int\nparse({parameter})\n{{ return 0; }}"])
    assert named.parameters[0].name == name


@pytest.mark.parametrize(
    ("rest", "alone", "switch"),
    [
        ("#ifdef NOTE_IMPLEMENTATION\nint parse(int a) { }\n#endif", False, "NOTE_IMPLEMENTATION"),
        ('#ifdef NOTE_IMPLEMENTATION\n#include "rest.h"\n#endif', True, "NOTE_IMPLEMENTATION"),
        ("", False, ""),
    ],
)
def test_the_macro_that_exports_symbols_is_not_the_implementation_s(rest, alone, switch):
    header = f"#ifdef NOTE_DLL_IMPL\n#define API\n#endif\nAPI int parse(int);\n{rest}"
    assert implementation_switch(header, [PARSE], alone=alone) == switch
