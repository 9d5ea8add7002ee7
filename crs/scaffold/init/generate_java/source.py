"""The source of a generated harness. It needs only the JDK, so any build can compile it."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection
from string import Template

from crs.scaffold.init.generate_java.survey import Call, Lineage

_CLASS = re.compile(r"\{([\w.$]+)\}")
_RUNTIME, _EXCEPTION = "{java.lang.RuntimeException}", "{java.lang.Exception}"
_THROWABLE = "{java.lang.Throwable}"
_BROAD = (_RUNTIME, _EXCEPTION, "{java.lang.Error}", _THROWABLE)
_BROAD_REFUSALS = {
    _RUNTIME: "thrown.getClass() == RuntimeException.class",
    _EXCEPTION: "thrown instanceof Exception && !(thrown instanceof RuntimeException)",
}
_HARNESS = Template("""\
/** A Jazzer harness for {@code $title}. */
public final class $name {
    /** How the library refuses an input. They are names, since an older commit may lack one. */
    private static final {java.util.List}<String> REFUSALS = {java.util.Arrays}.asList($refusals);

    private $name() {}

    public static void fuzzerTestOneInput(byte[] data) throws Throwable {
        try {
$statement
        } catch (Throwable thrown) {
            if (!isRefusal(thrown)) {
                throw thrown;
            }
        }
    }

    private static boolean isRefusal(Throwable thrown) {
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            if (REFUSALS.contains(type.getCanonicalName())) {
                return true;
            }
        }
        return $otherwise;
    }
}
""")


def class_name(call: Call) -> str:
    """It depends on the call alone, so it is the same at every commit."""
    owner = call.owner.rpartition(".")[2].replace("$", "")
    name = f"{owner}{call.method[:1].upper()}{call.method[1:]}Fuzzer"
    # Surefire would take the class for a test.
    return f"Fuzz{name}" if name.startswith("Test") else name


def harness_source(call: Call) -> str:
    name = class_name(call)
    caught = {each[0] for each in call.refusals}
    narrow = caught.difference(_BROAD)
    names = sorted({r[0] for r in call.refusals if r[0] in narrow and narrow.isdisjoint(r[1:])})
    # A broad type is never passed over whole, since that would hide the faults under it.
    broad = [test for each, test in _BROAD_REFUSALS.items() if each in caught]
    return with_imports(
        call.package,
        _HARNESS.substitute(
            title=call.title,
            name=name,
            refusals=",".join(f'\n            "{_CLASS.sub(lambda m: m[1], n)}"' for n in names),
            statement=textwrap.indent(call.statement, " " * 12),
            otherwise="\n                || ".join(broad) or "false",
        ),
    )


def is_refusal(thrown: Lineage, refusals: Collection[Lineage]) -> bool:
    """Whether the harness would catch it."""
    caught = {each[0] for each in refusals}
    if _RUNTIME in thrown:
        return thrown[0] in caught or not caught.difference(_BROAD).isdisjoint(thrown)
    return not (caught - {_THROWABLE}).isdisjoint(thrown)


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
