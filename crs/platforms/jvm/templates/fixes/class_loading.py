"""Classes and libraries that the input names: deserialisation and reflection are limited."""

import re
from collections.abc import Iterator

from crs.platforms.jvm.templates.analysis.allowlists import listing, literals, own_lists, prose
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import constant, origins
from crs.platforms.jvm.templates.analysis.symbols import (
    declaration,
    lineage,
    members,
    type_of,
    unit_of,
    uses,
    written_name,
)
from crs.platforms.jvm.templates.analysis.syntax import TYPES, Node, quoted, simple
from crs.platforms.jvm.templates.editing.guards import refuse, wrapped
from crs.platforms.jvm.templates.editing.statements import ahead, around, member, styled
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt, spliced, swap

_CLASS = re.compile(r"\b((?:[a-z]\w*\.){2,})([A-Z]\w*)")
_VALUES = (
    r"java\.lang\.(?:Object|String|Number|Boolean|Character|Byte|Short|Integer|Long|Float|Double"
    r"|Enum|StringBu\w+)|java\.(?:util|util\.concurrent|math|time)\.[\w$]+"
)
_REFUSAL = """
    if (!{allows}({name}.getName())) {{
        throw new java.io.InvalidClassException({name}.getName(), "not an expected class");
    }}"""
_OVERRIDE = """
    @Override
    protected Class<?> resolveClass(java.io.ObjectStreamClass type)
            throws java.io.IOException, ClassNotFoundException {{{refusal}
        return super.resolveClass(type);
    }}"""


def deserialisation(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("readObject|readUnshared"):
        for made in origins(context, sink["object"]) if sink["object"] else ():
            if made.kind != "object_creation_expression":
                continue
            unit = unit_of(made)
            own = list(lineage(unit.program.type_named(made.name, unit)))
            base = own[-1]["superclass"].first.text if own else made.name
            if simple(base) == "ObjectInputStream":
                why = (
                    f"{sink.where} deserialises any class that the input names. Only the "
                    "project's own, and the JDK's values and collections, are now resolved."
                )
                body = own[0]["body"] if own else made.last
                yield from attempt(why, 1, _filtered, context, made, body)


def _filtered(context: CrashContext, made: Node, body: Node) -> list[Change]:
    """`resolveClass` serves from Java 1.1 on, where an ObjectInputFilter needs Java 9."""
    near = body if body.kind == "class_body" else made
    allowed = "|".join([_VALUES, *_packages(context)])
    pattern = wrapped(rf"\[+[BCDFIJSZ]|(?:\[+L)?(?:{allowed});?")
    test = f"private static boolean $N(String name) {{\n    return name.matches({pattern});\n}}"
    allows, helper = member(near.first or near, "isExpectedClass", test)
    existing = [m for m in body.children if m.name == "resolveClass"]
    if existing:
        refusal = _REFUSAL.format(allows=allows, name=existing[0].parameters[0].name)
        return [*ahead(existing[0]["body"].first, refusal), helper]
    refusal = _REFUSAL.format(allows=allows, name="type").replace("\n", "\n    ")
    override = _OVERRIDE.format(refusal=refusal)
    if body.kind == "class_body":
        unit, last = unit_of(body), members(body.parent)[-1] if body.parent["body"] else body.last
        indent = unit.indent_at(last.start)
        text = f"\n\n{indent}{styled(unit, override, indent)}"
        return [Change(unit, last.end, last.end, text), helper]
    name, subclass = member(
        made,
        "CheckedObjectInputStream",
        "private static final class $N extends java.io.ObjectInputStream {\n"
        "    $N(java.io.InputStream in) throws java.io.IOException {\n"
        f"        super(in);\n    }}\n{override}\n}}",
    )
    return [swap(made["type"], name), helper, subclass]


def _packages(context: CrashContext) -> list[str]:
    """Patterns for the project's classes, and for others that its tests and documents name."""
    found = {re.escape(f"{package}.") + r"[\w.$]+" for package in context.program.packages}
    texts = [prose(context), *literals(context, tests=False), *literals(context, tests=True)]
    for package, name in _CLASS.findall("\n".join(texts)):
        if package in ("java.util.", "java.math.", "java.time.", "java.text."):
            found.add(re.escape(package) + r"[\w$]+")
        elif package == "java.lang." and re.fullmatch(_VALUES, package + name):
            found.add(re.escape(package + name))
    return sorted(found)


def reflection(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("forName|loadClass|newInstance|invoke"):
        loads = (
            n for n in origins(context, sink) if n.is_call("forName|loadClass") and n.arguments
        )
        for load in [each for each in loads if constant(each.argument(0)) is None][:2]:
            name, cause = load.argument(0), f"{load.where} loads any class that the input names."
            for expected in _expected(context, sink, load):
                why = f"{cause} It must now be a {expected.removesuffix('.class')}."
                yield from attempt(why, 1, _of_type, context, load, expected)
            why = f"{cause} It must now be one that the project expects."
            tests = [(test, 0.85) for test in own_lists(load, "classes|types")]
            tests.append((f"$V.matches({quoted('|'.join(_packages(context)))})", 0.8))
            tests.append((f"$V.matches({quoted('|'.join([_VALUES, *_packages(context)]))})", 0.6))
            for test, score in tests:
                yield from attempt(
                    why, score, refuse, context, name, f"!{test}", "Unexpected class name", "String"
                )


def _expected(context: CrashContext, sink: Node, load: Node) -> Iterator[str]:
    """The class of what the new object is cast to or tested for, here or up the stack."""
    unit = unit_of(load)
    callers = (context.call_of(site.method) for site in context.stack[:2] if site.method)
    for made in [sink, *callers]:
        holder = made.parent
        declared = holder if holder.kind == "variable_declarator" else declaration(holder["left"])
        for use in [made, *(uses(declared) if declared else ())]:
            outer = use.parent
            if outer.parent.is_call("cast|isInstance") and outer.parent in load.method:
                yield outer.parent["object"].text
            elif outer.kind in ("cast_expression", "instanceof_expression"):
                name = simple((outer["type"] or outer["right"]).text)
                # Any class may implement one of the JDK's interfaces.
                if own := unit.program.type_named(name, unit):
                    yield f"{written_name(own, unit)}.class"


def _of_type(context: CrashContext, load: Node, expected: str) -> list[Change]:
    """The class is not initialised until it is known to be of the type."""
    changes = []
    if load.is_call("forName") and len(load.arguments) == 1:
        owner = load.inside(*TYPES).name
        changes = around(load.argument(0), "", f", false, {owner}.class.getClassLoader()")
    elif load.is_call("forName") and load.argument(1).text == "true":
        changes = [swap(load.argument(1), "false")]
    test = f"!{expected}.isAssignableFrom($V)"
    if load.parent.kind == "variable_declarator":
        return [*changes, *refuse(context, load, test, "Unexpected type", "Class<?>")]
    if load.parent.kind == "cast_expression" or type_of(load.argument(0)) not in ("String", ""):
        raise Unfit
    text = spliced(load.code[load.start : load.end], changes, load.start)
    return refuse(context, load, test, "Unexpected type", "Class<?>", written=text)


def libraries(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("load|loadLibrary|mapLibraryName|findLibrary"):
        name = sink.argument(0)
        strings = (constant(each) for each in origins(context, name, every_caller=True))
        marked = re.findall(r"(?:\{@code |`|\")([a-z][\w-]*)[}`\"]", prose(context))
        names = [each for each in (*strings, *marked) if each and re.fullmatch(r"[\w-]+", each)]
        tests = [*own_lists(sink, "librar"), *[f"{listing(names)}.contains($V)"] * bool(names)]
        why = f"{sink.where} loads any library that the input names. It must now be a known one."
        for test in tests:
            yield from attempt(
                why, 0.9, refuse, context, name, f"!{test}", "Unknown library", "String"
            )
