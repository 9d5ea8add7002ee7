"""Regular expression injection: what is meant as text is quoted."""

import re
from collections.abc import Iterator, Sequence

from crs.platforms.jvm.templates.analysis.built_strings import HOLE, BuiltString, trace_string
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import constant, only_value, results, writes
from crs.platforms.jvm.templates.analysis.symbols import callee, type_of
from crs.platforms.jvm.templates.analysis.syntax import LITERALS, NONE, Node, quoted
from crs.platforms.jvm.templates.editing.escapes import REPLACES, each_through, key_of, steps
from crs.platforms.jvm.templates.editing.guards import must_match, refuse
from crs.platforms.jvm.templates.editing.statements import around, remove, through
from crs.platforms.jvm.templates.editing.string_edits import StringEdits
from crs.platforms.templating.fix import Change, Fix, attempt, swap

_QUOTE = "java.util.regex.Pattern.quote"
_SPECIAL = "\\^$.|?*+()[]{}"
# Pattern.quote would part the halves of a surrogate pair.
_QUOTE_CHARACTER = f"""
    private static String $N(char c) {{
        return {quoted(_SPECIAL)}.indexOf(c) < 0 ? String.valueOf(c) : "\\\\" + c;
    }}"""


def patterns(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("compile|matches|split|replaceAll|replaceFirst"):
        if not sink.arguments:
            continue
        built = trace_string(context, sink.argument(0))
        holes = [(at, v) for at, v in built.holes() if not only_value(v).is_call("quote|pattern")]
        why = f"{sink.where} takes text for a regular expression. It is now quoted."
        unmeant = [(at, value) for at, value in holes if not _is_passed_on(value)]
        guilty = [(at, value) for at, value in unmeant if context.is_guilty(value)]
        why_listed = f"{sink.where} escapes only some of the special characters. It now has all."
        yield from attempt(why_listed, 1.05, _completed, holes)
        for some, score in ((unmeant, 1), (guilty, 0.8), (holes, 0.7)):
            yield from attempt(why, score, _quoting, context, sink, built, some)


def _completed(holes: Sequence[tuple[int, Node]]) -> list[Change]:
    """Add to a list of the characters to escape those that the method has no other use for."""
    for method in (value.method for _, value in holes if type_of(value) == "char"):
        for search in method.find("method_invocation"):
            listed = only_value(search["object"]) if search.is_call("indexOf") else NONE
            if (
                listed.kind == "string_literal"
                and len(set(listed.literal_value) & set(_SPECIAL)) > 1
            ):
                tested = method.find("character_literal")
                own = {each.literal_value for each in tested if each.parent.kind != "argument_list"}
                missing = "".join(c for c in _SPECIAL if c not in {*own, *listed.literal_value})
                return [swap(listed, quoted(listed.literal_value + missing))] * bool(missing)
    return []


def _is_passed_on(value: Node) -> bool:
    """Whether a character is appended under a `case` that names it, and so is no surprise."""
    group = value.inside("switch_block_statement_group", "switch_rule", "method_declaration")
    is_case = group.kind.startswith("switch") and not re.search(r"\bdefault\b", group.text)
    return (
        is_case and value.kind == "identifier" and not any(each in group for each in writes(value))
    )


def _quoting(
    context: CrashContext, sink: Node, built: BuiltString, holes: Sequence[tuple[int, Node]]
) -> list[Change]:
    edits, changes, text = StringEdits(), list[Change](), built.text
    for at, value in holes:
        before = re.sub(r"\\[^Q]", "", text[:at], flags=re.DOTALL)
        is_char = type_of(value) in ("char", "Character")
        if text[: at + 3].endswith(f"\\Q{HOLE}\\E"):
            edits.put(built.cells[at - 2 : at])
            edits.put(built.cells[at + 1 : at + 3])
        elif before.endswith("\\") and is_char:
            if _is_listed(value):
                continue
            edits.put(built.cells[at - 1 : at])
        elif re.search(r"\{[\d,]*$", before.replace(HOLE, "")) and not is_char:
            changes += must_match(context, value, r"\d{1,9}", "Invalid count")
            continue
        elif re.search(r"\[\^?$", before) and text[at + 1 : at + 2] == "]" and not is_char:
            changes += refuse(context, value, "$V.isEmpty()", "No characters")
        changes += through(value, "quoteCharacter", _QUOTE_CHARACTER) if is_char else _quoted(value)
    replacement = sink.argument(1)
    if changes and text == HOLE and sink.is_call(REPLACES) and constant(replacement) is None:
        # A quoted pattern has no groups for the replacement to name.
        changes += around(replacement, "java.util.regex.Matcher.quoteReplacement(", ")")
    return [*changes, *edits.changes()]


def _is_listed(value: Node) -> bool:
    """Whether a character that is given a backslash was first found in a list of such."""
    test = value.inside("if_statement", "switch_block_statement_group", "ternary_expression")
    listed = "".join(each.literal_value for each in test["condition"].find(*LITERALS))
    return _is_passed_on(value) or (value.text in test["condition"].paths and len(listed) > 1)


def _quoted(value: Node) -> list[Change]:
    whole = only_value(value)
    if (method := callee(whole)) and len(returned := results(method)) == 1:
        whole = only_value(returned[0]) if steps(only_value(returned[0])) else whole
    if chain := _translation(whole):
        return _translated(chain)
    if whole.is_call("join") and constant(whole.argument(0)) == "|":
        return each_through(whole.argument(1), "quoteEach", _QUOTE, "String")
    if type_of(value) == "String":
        return around(value, f"{_QUOTE}(", ")")
    return around(value, f"{_QUOTE}(String.valueOf(", "))")


def _translation(whole: Node) -> list[Node]:
    """A chain of replacements that writes a pattern, also through `glob = glob.replace(...)`."""
    chain = steps(whole) or [step for each in writes(whole) for step in steps(each)]
    written = "".join(constant(step.argument(1)) or "" for step in chain)
    return chain if set(written) & set(_SPECIAL) else []


def _translated(chain: list[Node]) -> list[Change]:
    """All is quoted, and the quotation is left for each wildcard. Escapes are no longer needed."""
    changes = around(chain[0]["object"], f"{_QUOTE}(", ")")
    for step in chain:
        key, text = key_of(step), constant(step.argument(1))
        if text is None or not set(text) & set(_SPECIAL):
            continue
        plain = text if step.is_call("replace") else re.sub(r"\\(.)", r"\1", text)
        call = Change(changes[0].source, step["object"].end, step.end, "")
        if plain == f"\\{key}" or re.fullmatch(r"\\\$\d", plain):
            alone = step.parent.kind == "assignment_expression" and step is not chain[0]
            statement = step.parent.parent if alone and not steps(step["object"]) else NONE
            changes.append(remove(statement) if statement else call)
        else:
            key = key[1:] if len(key) == 2 and key[0] == "\\" else key
            changes.append(swap(step["name"], "replace"))
            unquoted = quoted(f"\\E{plain}\\Q")
            changes.append(swap(step["arguments"], f"({quoted(key)}, {unquoted})"))
    return changes
