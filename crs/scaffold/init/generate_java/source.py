"""The source of a generated harness. It needs only the JDK, so any build can compile it."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator

from crs.scaffold.init.generate_java.survey import Call, Lineage

_CLASS = re.compile(r"\{([\w.$]+)\}")
_RUNTIME, _EXCEPTION = "{java.lang.RuntimeException}", "{java.lang.Exception}"
_THROWABLE = "{java.lang.Throwable}"
_BROAD = (_RUNTIME, _EXCEPTION, "{java.lang.Error}", _THROWABLE)
_REFUSED = "    // This is how the library refuses an input."
_WIDTH = 100


def class_name(call: Call) -> str:
    """It depends on the call alone, so it is the same at every commit."""
    owner = call.owner.rpartition(".")[2].replace("$", "")
    name = f"{owner}{call.method[:1].upper()}{call.method[1:]}Fuzzer"
    # Surefire would take the class for a test.
    return f"Fuzz{name}" if name.startswith("Test") else name


def harness_source(call: Call) -> str:
    name = class_name(call)
    throws = " throws Throwable" if any(each[0] == _THROWABLE for each in call.refusals) else ""
    body = ["try {", textwrap.indent(call.statement, "    "), *_catches(call.refusals), "}"]
    return with_imports(
        call.package,
        f"/** A Jazzer harness for {{@code {call.title}}}. */\n"
        f"public final class {name} {{\n"
        f"    private {name}() {{}}\n\n"
        f"    public static void fuzzerTestOneInput(byte[] data){throws} {{\n"
        + textwrap.indent("\n".join(body), " " * 8)
        + "\n    }\n}\n",
    )


def is_refusal(thrown: Lineage, refusals: Collection[Lineage]) -> bool:
    """Whether the harness would catch it."""
    caught = {each[0] for each in refusals}
    if _RUNTIME in thrown:
        return thrown[0] in caught or not caught.difference(_BROAD).isdisjoint(thrown)
    return not (caught - {_THROWABLE}).isdisjoint(thrown)


def _catches(refusals: Collection[Lineage]) -> Iterator[str]:
    """A broad type is never caught whole, since that would hide the faults under it."""
    caught = {each[0] for each in refusals}
    narrow = caught.difference(_BROAD)
    names = sorted({r[0] for r in refusals if r[0] in narrow and narrow.isdisjoint(r[1:])})
    short = len(_CLASS.sub(lambda m: m[1].rpartition(".")[2], " | ".join(names))) < _WIDTH - 30
    yield "} catch (" + (" | " if short else "\n        | ").join(names) + " refused) {"
    yield _REFUSED
    if _RUNTIME in caught:
        yield "} catch (RuntimeException thrown) {"
        yield "    // The library refuses an input with this very class, but not with a subclass."
        yield "    if (thrown.getClass() != RuntimeException.class) {\n        throw thrown;\n    }"
    elif _EXCEPTION in caught:
        yield "} catch (RuntimeException fault) {\n    throw fault;"
    if _EXCEPTION in caught:
        yield "} catch (Exception refused) {"
        yield _REFUSED


def with_imports(package: str, code: str) -> str:
    """A whole file. Classes in braces are imported, unless two have one simple name."""
    classes = {name: name.rpartition(".") for name in _CLASS.findall(code)}
    uses = Counter(simple for _, _, simple in classes.values())
    short = {name: simple for name, (_, _, simple) in classes.items() if uses[simple] == 1}
    imports = sorted(name for name in short if classes[name][0] not in ("java.lang", package))
    parts = [
        f"package {package};\n" if package else "",
        "".join(f"import {name};\n" for name in imports),
        _CLASS.sub(lambda name: short.get(name[1]) or name[1], code),
    ]
    return "\n".join(filter(None, parts))
