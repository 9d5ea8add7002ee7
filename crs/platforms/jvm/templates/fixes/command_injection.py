"""Command injection: values become arguments of their own, and the program must be a known one."""

import re
from collections.abc import Iterator, Sequence

from crs.platforms.jvm.templates.analysis.allowlists import listing, literals, own_lists, prose
from crs.platforms.jvm.templates.analysis.built_strings import HOLE, BuiltString, Cell, trace_string
from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import constant, only_value, origins
from crs.platforms.jvm.templates.analysis.symbols import declaration, is_visible, type_of, uses
from crs.platforms.jvm.templates.analysis.syntax import Node, quoted, simple
from crs.platforms.jvm.templates.editing.guards import refuse
from crs.platforms.jvm.templates.editing.statements import member, remove, through
from crs.platforms.templating.fix import Change, Fix, Unfit, attempt, swap

# A word in a document or a test is taken for a program only if it is one of these. Shells, and
# others that exist to start programs, are not.
_PROGRAMS = re.compile(
    r"(?<![\w./-])(?:/(?:usr/)?bin/)?(base64|basename|bc|bzip2|cat|cksum|cmp|comm|convert|cut|date"
    r"|df|diff|dirname|dot|du|echo|expand|expr|false|ffmpeg|file|fmt|fold|git|grep|gunzip|gzip|head"
    r"|hostname|iconv|id|jq|ls|md5sum|nl|od|pandoc|paste|ping|printenv|printf|pwd|rev|sed|seq"
    r"|sha\d+sum|sleep|sort|stat|tac|tail|tar|tr|true|uname|uniq|unzip|uptime|wc|whoami|xz|zip)"
    r"(?![\w/-])"
)
# These count only where the text is about the command.
_ALSO_WORDS = re.compile(
    "convert|cut|date|diff|dot|expand|expr|false|file|fold|head|id|paste|sort|stat|tail|tr|true|zip"
)
_NOT_CODE = re.compile(r'"(?:\\.|[^"\\\n])*"|//.*|^\s*/?\*.*|`[^`\n]+`', re.MULTILINE)
_SHELL = re.compile(r"(?:/\S*/)?(?:ba|da|z)?sh")
_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""")
_SHELL_QUOTE = """
    private static String $N(Object value) {
        return "'" + String.valueOf(value).replace("'", "'\\\\''") + "'";
    }"""


def commands(context: CrashContext) -> Iterator[Fix]:
    for sink in context.sinks("exec|start"):
        for call in _given_command(context, sink):
            parts = _elements(call)
            cause = f"{call.where} runs a command that a value from outside can change."
            is_shell = len(parts) == 3 and _SHELL.fullmatch(constant(parts[0]) or "")
            if is_shell or (call.is_call("exec") and type_of(parts[0]) == "String"):
                built = trace_string(context, parts[-1])
                why = f"{cause} The value is now an argument of its own."
                yield from attempt(why, 1, _listed, call, parts, built)
                if is_shell and not built.text.startswith(HOLE):
                    why = f"{cause} The value is now quoted for the shell."
                    yield from attempt(why, 0.8, _shell_quoted, built)
                    continue
            why = f"{cause} Only the programs that the project names may now be started."
            for test, score in _allowed(context, call):
                yield from attempt(
                    why, score, _limited, context, call, parts[-1] if is_shell else parts[0], test
                )


def _given_command(context: CrashContext, sink: Node) -> list[Node]:
    if sink.is_call("exec"):
        return [sink] * bool(sink.arguments)
    found = [n for n in origins(context, sink["object"]) if n.is_call("ProcessBuilder|command")]
    if declared := declaration(sink["object"]):
        found += [use.parent for use in uses(declared) if use.parent.is_call("command")]
    return [call for call in found if call.arguments][:2]


def _elements(call: Node) -> list[Node]:
    """The words of a command, where they are written out in the call."""
    given = call.arguments[:1] if call.is_call("exec") else call.arguments
    if len(given) == 1:
        value = only_value(given[0])
        if value.kind in ("array_creation_expression", "array_initializer"):
            return (value["value"] or value).children if "{" in value.text else given
        if value.is_call("asList|of") and len(value.arguments) > 1:
            return value.arguments
    return given


def _listed(call: Node, parts: Sequence[Node], built: BuiltString) -> list[Change]:
    text, method = built.text, call.method
    words = [built.cells[found.start() : found.end()] for found in _WORD.finditer(text)]
    if not words or any(cell.value for cell in words[0]) or re.search(r"[|&;<>$`*?~(]", text):
        raise Unfit
    for cell in built.cells:
        node = cell.value or cell.literal
        movable = node in method and not node.is_conditional(call.inside("block"))
        if cell.value and not (movable and is_visible(node, parts[0])):
            raise Unfit
    listed = ", ".join(_word(cells) for cells in words)
    if len(parts) == 1:
        return [swap(parts[0], f"new String[] {{{listed}}}"), *_unused(parts[0])]
    return [Change(parts[0].source, parts[0].start, parts[-1].end, listed), *_unused(parts[-1])]


def _word(cells: Sequence[Cell]) -> str:
    terms = []
    for run in re.finditer(f"{HOLE}|[^{HOLE}]+", "".join(cell.char for cell in cells)):
        if value := cells[run.start()].value:
            terms.append(value.tight if type_of(value) == "String" else f'"" + {value.tight}')
        elif text := re.sub("['\"]", "", run[0]):
            terms.append(quoted(text))
    return " + ".join(terms) or '""'


def _unused(use: Node) -> list[Change]:
    """Take out the variable that held the command line, if that was its only use."""
    declared = declaration(use)
    statement = declared.parent
    if statement.kind != "local_variable_declaration" or uses(declared) != [use]:
        return []
    return [remove(statement)]


def _shell_quoted(built: BuiltString) -> list[Change]:
    if re.search("['\"]", built.text):
        raise Unfit
    return [c for _, value in built.holes() for c in through(value, "shellWord", _SHELL_QUOTE)]


def _allowed(context: CrashContext, call: Node) -> Iterator[tuple[str, float]]:
    """Tests of a program's name, `$V`."""
    yield from ((test, 0.95) for test in own_lists(call, "command|program|tool"))
    flowing = list(origins(context, call.arguments[0], every_caller=True))
    comment = _comment_above(call.method)
    strings = [each.literal_value for each in flowing if each.kind == "string_literal"]
    marked = re.findall(r"`[^`\n]+`|\{@code [^}]+\}|<code>[^<]+", prose(context))
    near = [
        *strings,
        *marked,
        comment,
        context.commit_message,
        *re.findall(_NOT_CODE, context.added),
    ]
    far = [*literals(context, tests=False), *literals(context, tests=True)]
    far += [prose(context), context.added]
    names = {found[0] for found in _PROGRAMS.finditer("\n".join(near))}
    names |= {m[0] for m in _PROGRAMS.finditer("\n".join(far)) if not _ALSO_WORDS.fullmatch(m[0])}
    names.update(re.findall(r"\{@code ([a-z][\w-]+)\}", comment))
    for each in (n for n in flowing if n.kind == "array_initializer" or n.is_call("asList|of")):
        # What other callers of a shared helper start.
        first = (each.arguments or each.children)[:1]
        names.update(re.findall(r"^[\w./]+$", "".join(constant(word) or "" for word in first)))
    if names := names - {"null", *re.findall(r"\w+", call.method["parameters"].text)}:
        yield f"{listing(names)}.contains($V)", 0.9


def _comment_above(method: Node) -> str:
    return method.source.text[len(method.code[: method.start].rstrip()) : method.start]


def _limited(context: CrashContext, call: Node, command: Node, test: str) -> list[Change]:
    type_ = type_of(command) or "String"
    is_line = call.is_call("exec") and command is call.argument(0)
    if type_.endswith("]"):
        first = "command.length > 0 && " + test.replace("$V", "command[0]")
    elif simple(type_) != "String":
        type_ = "java.util.List<String>"
        first = "!command.isEmpty() && " + test.replace("$V", "command.get(0)")
    elif is_line:
        first = test.replace("$V", r'command.trim().split("\\s+")[0]')
    elif command is not _elements(call)[0]:
        # A line for a shell, in which only plain words are safe.
        plain = r'command.matches("[\\w ./=:,+%@-]*") && '
        first = plain + test.replace("$V", 'command.trim().split(" ")[0]')
    else:
        first = test.replace("$V", "command")
    static = "static " * (test.startswith("java.") or test.partition(".")[0].isupper())
    helper = f"private {static}boolean $N({type_} command) {{\n    return {first};\n}}"
    name, added = member(command, "isAllowedCommand", helper)
    return [*refuse(context, command, f"!{name}($V)", "Unknown command", type_), added]
