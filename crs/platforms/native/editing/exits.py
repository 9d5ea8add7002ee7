"""A function's own ways of failing, taken from the branches by which it leaves early."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

from crs.code.text import without_comments
from crs.platforms.native.clang import scope
from crs.platforms.native.clang.expressions import parts
from crs.platforms.native.clang.syntax_tree import CALLS, LOOPS, ORDERINGS, Node

_JUMPS = ("ReturnStmt", "GotoStmt", "CXXThrowExpr")
_STRING = r'"(?:\\.|[^"\\])*"'
_OUT_OF_MEMORY = re.compile(r"(?i)mem(?!cpy|set|move|cmp)|oom|alloc")
_LOCKING = re.compile(r"(?i)(?:\w*_)?(un)?lock(?:_\w*)?\s*\(([^,]*?)(?:,.*)?\)")
_CONSTANTS = (
    *("IntegerLiteral", "CXXBoolLiteralExpr", "CXXNullPtrLiteralExpr", "GNUNullExpr"),
    "CharacterLiteral",
)


@dataclass(frozen=True)
class Exit:
    """Statements that end in a jump. It `reports` if the caller is told of a failure."""

    lines: tuple[str, ...]
    cost: float
    reports: bool = True


def exits(at: Node, about: Set[str], message: str) -> list[Exit]:
    """Ways to give up just before a statement, best first.

    `about` are the variables and members that the guard tests. `message` replaces any other text.
    """
    function = scope.function_of(at)
    found = [
        *_copied(function, at, about, message),
        *_by_status(function, at),
        *_by_type(function, at, message),
    ]
    held = releases(at)
    for each in list(found):
        missing = [text for text in held if text not in each.lines]
        if missing and each.lines[-1].startswith(("return", "throw")):
            found.append(Exit((*missing, *each.lines), each.cost - 0.01, each.reports))
    locks = _unlocks(at)
    for n, each in enumerate(found):
        if each.lines[-1].startswith(("return", "throw")):
            missing = [text for text in locks if text not in each.lines]
            found[n] = replace(each, lines=(*missing, *each.lines))
    unique = {each.lines: each for each in sorted(found, key=lambda each: -each.cost)}
    return sorted(unique.values(), key=lambda each: each.cost)


def is_failure(branch: Node) -> bool:
    statements = _statements(branch)
    return bool(statements) and _failing(statements) > 0.7


def leaves(branch: Node) -> bool:
    """Whether it ends by leaving its function, its loop or its switch."""
    last = scope.unlabelled(branch[-1] if branch.kind == "CompoundStmt" else branch)
    return bool(_statements(branch)) or last.kind in ("BreakStmt", "ContinueStmt")


def _statements(branch: Node) -> list[Node]:
    """Those of a branch, if it ends by leaving the function."""
    whole = branch.kind != "CompoundStmt" or not branch.text.startswith("{")
    statements = [branch] if whole else [s for s in branch.children if s.kind != "NullStmt"]
    return statements if statements and _jump(statements[-1]) else []


def _jump(statement: Node) -> Node | None:
    """The jump that a statement always ends in, which a macro may hide."""
    bare = statement.bare
    if bare.kind in _JUMPS or (bare.kind in CALLS and bare.callee in bare.unit.never_return):
        return bare
    inner = [each for each in scope.branches_of(bare) if each.kind != "NullStmt"]
    return _jump(inner[-1]) if inner and bare.kind in ("CompoundStmt", "DoStmt") else None


def _copied(function: Node, at: Node, about: Set[str], message: str) -> Iterator[Exit]:
    branches = [b for test in function.find("IfStmt") for b in scope.branches_of(test)]
    branches += [each[-1] for each in function.find("DefaultStmt")]
    for branch in branches:
        statements = _statements(branch)
        if not statements or not branch.starts_text or not _can_jump(statements[-1], at):
            continue
        *others, last = statements
        kept = [each for each in others if _suits(each, at)]
        if not (score := _failing([*kept, last])) or not scope.can_read(_read(last, kept), at):
            continue
        texts = dict.fromkeys(_reworded(each, message) for each in (*kept, last))
        test = scope.condition_of(branch.parent) if branch.parent else branch
        cost = 3 * (1 - score) + 0.5 * bool(_OUT_OF_MEMORY.search(" ".join(texts)))
        cost += 0.15 * (not any(each.op in ORDERINGS for each in test.all))
        cost += 0.25 * about.isdisjoint(each.text for each in parts(test))
        apart = abs(branch.line - at.line)
        # Where data does not match, the function does what it should for data that is missing.
        is_guarded = branch.parent is at and (
            test.bare.op == "!=" or test.bare.callee.endswith("cmp")
        )
        cost += 0.3 * apart / (apart + 20) - 0.7 * is_guarded
        yield Exit(tuple(texts), cost, reports=score > 0.7 or is_guarded)


def _read(last: Node, earlier: list[Node]) -> set[str]:
    """The variables whose values a jump needs from before its branch."""
    assigned = {key for each in earlier if each.op == "=" for key in _assigned(each)}
    return scope.variables_in(last) - assigned


def _can_jump(statement: Node, at: Node) -> bool:
    jump = _jump(statement)
    if not jump or jump.kind != "GotoStmt":
        return bool(jump and (jump.kind != "CXXThrowExpr" or jump[0]))
    labels = scope.function_of(at).find("LabelStmt")
    target = (each for each in labels if each.data["declId"] == jump.data["targetLabelDeclId"])
    return any(label.start > at.end for label in target)


def _suits(statement: Node, at: Node) -> bool:
    """Whether a statement of another failure's branch can be run at this one."""
    bare = statement.uncast
    if bare.op == "=":
        needed = scope.variables_in(bare[1]) | (scope.variables_in(bare[0]) - _assigned(bare))
        return scope.can_read(needed, at) and (
            _is_constant(bare[1]) or bare[1].uncast.kind in CALLS
        )
    # A message that is kept in a variable cannot be reworded.
    named = (n for n in statement.find("DeclRefExpr") if n.type.kind == "array")
    if any("const char" in each.data["type"]["qualType"] for each in named):
        return False
    if bare.kind == "DeclStmt" or "\n#" in statement.text or statement.find(*_JUMPS, "BreakStmt"):
        return False
    # What only a message's format needs goes with that message.
    formats = re.search(r'"[^"]*%', statement.text)
    first = min((each.start for each in statement.find("StringLiteral")), default=statement.end)
    used = (n for n in statement.find("DeclRefExpr") if not formats or n.start < first)
    return scope.can_read({each.referenced["id"] for each in used}, at)


def _assigned(store: Node) -> set[str]:
    return {scope.variable_id(store[0].bare)}


def _is_constant(value: Node) -> bool:
    inner = value.uncast[0].uncast if value.uncast.op in ("-", "~") else value.uncast
    return inner.kind in _CONSTANTS or inner.referenced.get("kind") == "EnumConstantDecl"


def _value(node: Node) -> str:
    """A constant, as it can be compared with another."""
    inner = node.uncast
    if inner.op in ("-", "~"):
        return inner.op + _value(inner[0])
    value = inner.data.get("value", inner.referenced.get("name", 0))
    return str(int(value) if isinstance(value, bool) else value)


def _failing(statements: list[Node]) -> float:
    """How surely a branch is a failure, from 0 to 1."""
    *others, last = statements
    jump = _jump(last)
    sets = [
        each.uncast for each in others if each.uncast.op == "=" and _is_constant(each.uncast[1])
    ]
    says = any(each.find("StringLiteral") for each in statements)
    if not jump or jump.kind not in ("ReturnStmt", "GotoStmt"):
        return 1
    if jump.kind == "GotoStmt" or not jump[0]:
        return 1 if sets or says else 0.85 if jump.kind == "GotoStmt" else 0.65
    value = jump[0].uncast
    if not _is_constant(value):
        is_set = any(_assigned(each) == {scope.variable_id(value)} for each in sets)
        by_call = value.kind in (*CALLS, "ConditionalOperator", "CXXConstructExpr")
        return (
            1 if is_set or (says and by_call) else 0.6 * (by_call and not value.find("MemberExpr"))
        )
    if says or _value(value).startswith("-") or jump[0].type.kind == "pointer":
        return 1
    usual = _usual_result(scope.function_of(jump))
    if usual is None:
        return 0.9 if sets or not _value(value).isdigit() or jump[0].type.bits == 1 else 0.75
    return 0.3 if _value(value) == usual else 0.95


def _usual_result(function: Node) -> str | None:
    """The constant that a function returns when it gets to the end of its main path."""
    for statement in scope.body_of(function).children:
        if statement.kind == "ReturnStmt":
            first = next(iter(_constants_given(statement[0].uncast)), statement[0])
            return _value(first) if first and _is_constant(first) else None
    return None


def _constants_given(variable: Node) -> list[Node]:
    """The constants that are stored in a local, such as the one that its function returns."""
    key, stores = scope.variable_id(variable), scope.stores(scope.function_of(variable))
    given = (by[-1] for place, by in stores if key and scope.variable_id(place) == key)
    return [each for each in given if _is_constant(each) and each.is_written]


def _left_by_break(at: Node) -> list[Node]:
    """The loops and switches around a statement, innermost first."""
    return [n for n in at.upward() if n is not at and n.kind in (*LOOPS, "SwitchStmt")]


def _by_status(function: Node, at: Node) -> Iterator[Exit]:
    """For a function that keeps its result in a variable, and returns at its end."""
    body = scope.body_of(function)
    status, usual = body[-1][0].uncast, _usual_result(function)
    around = _left_by_break(at)
    for value in _constants_given(status) if body[-1].kind == "ReturnStmt" else ():
        cost = 0.8 + 0.5 * bool(_OUT_OF_MEMORY.search(value.text))
        if _value(value) != usual:
            yield Exit((f"return {value.text};",), cost)
            if len(around) == 1 and around[0].kind == "SwitchStmt":
                yield Exit((f"{status.text} = {value.text};", "break;"), cost - 0.3)


def _reworded(statement: Node, message: str) -> str:
    """On one line, and with no word of the failure that it was written for."""
    text = statement.source.text[statement.start : statement.statement_end]
    text = re.sub(r"\s*\n\s*", " ", without_comments(text)).strip()
    if re.search(r'"[^"]*%', text) and (first := re.search(rf"{_STRING}(\s*{_STRING})*", text)):
        text = text[: first.end()] + _closing(text[first.end() :])
    ending = "\\n" if '\\n"' in text else ""
    return re.sub(rf"{_STRING}(\s*{_STRING})*", lambda _: f'"{message}{ending}"', text)


def _closing(rest: str) -> str:
    """What follows a call's format, without the arguments for it."""
    depth, start = 0, None
    for token in re.finditer(rf"{_STRING}|[(),]", rest):
        if token[0] == "," and not depth and start is None:
            start = token.start()
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0 and start is not None:
            return rest[:start] + rest[token.start() :]
        depth = max(depth, 0)
    return rest


def releases(at: Node) -> list[str]:
    """The last calls on local pointers that got their object from a call above, like `free(p)`."""
    function, found = scope.function_of(at), dict[str, str]()
    calls = function.find("CallExpr", "CXXDeleteExpr")
    for place, store in scope.stores(function):
        key, value = scope.variable_id(place), store[-1].uncast
        made = value.kind in (*CALLS, "CXXNewExpr") and place.type.kind == "pointer"
        if not (made and key in scope.locals_of(function) and scope.can_read([key], at)):
            continue
        for call in calls if store.end <= at.start else ():
            given = [scope.variable_id(each.uncast) for each in call.arguments]
            later = call.start > at.start and scope.is_statement(call) and given[-1:] == [key]
            if later and len(given) <= 2 and scope.can_read(scope.variables_in(call), at):
                found[key] = f"{call.text};"
    return list(found.values())[::-1]


def _unlocks(at: Node) -> list[str]:
    """The function's own statements that give up the locks which it has taken above."""
    held: dict[str, bool] = {}
    for statement in scope.preceding_statements(at):
        if call := _LOCKING.fullmatch(statement.text):
            held.setdefault(call[2], not call[1])
    blocks = scope.function_of(at).find("CompoundStmt") if any(held.values()) else []
    later = (scope.unlabelled(s) for block in blocks for s in block.children if s.end > at.start)
    calls = (call for each in later if (call := _LOCKING.fullmatch(each.text)) and call[1])
    return list({call[2]: f"{call[0]};" for call in calls if held.get(call[2])}.values())


def _by_type(function: Node, at: Node, message: str) -> Iterator[Exit]:
    """For a function with no failure of its own to copy, those of its neighbours."""
    returned, usual = _returned(function), _usual_result(function)
    results = (each[0].type for each in function.find("ReturnStmt") if each[0])
    kind = next(results, function.unit.types.named(returned))
    kin = [f for f in function.unit.functions if f.source is function.source and f is not function]
    kin.sort(key=lambda each: abs(each.start - function.start))
    borrowed: Counter[tuple[str, ...]] = Counter()
    for other in kin[:20]:
        for branch in (b for test in other.find("IfStmt") for b in scope.branches_of(test)):
            last = _statements(branch)[-1:]
            jump = _jump(last[0]) if last and last[0].starts_text else None
            alike = _returned(other) == returned and kind.kind != "void"
            if jump and (jump.kind == "CXXThrowExpr" or (alike and jump.kind == "ReturnStmt")):
                own = {*scope.locals_of(other), *(each.data.get("id") for each in other.children)}
                if _is_constant(jump[0]) and _value(jump[0]) == usual:
                    continue
                if is_failure(branch) and jump[0] and own.isdisjoint(scope.variables_in(jump)):
                    borrowed[(_reworded(last[0], message),)] += 1
    for rank, (lines, _) in enumerate(borrowed.most_common(2)):
        yield Exit(lines, 1 + rank / 4 + 0.5 * bool(_OUT_OF_MEMORY.search(lines[0])))
    if kind.kind == "void":
        yield Exit(("return;",), 1.5, reports=False)
    elif kind.kind == "pointer":
        yield Exit(("return NULL;" if "NULL" in function.source.text else "return 0;",), 1)
    elif kind.kind == "integer" and kind.bits == 1:
        yield Exit(("return false;",), 1.2, reports=usual == "1")
    elif kind.kind == "integer":
        yield Exit(("return -1;",), 1.4 if kind.signed else 2, reports=usual == "0")
        yield Exit(("return 0;",), 1.6 if usual != "0" else 2.2, reports=usual == "1")
    elif "&" not in returned and function.source.path[-2:] != ".c":
        yield Exit(("return {};",), 2, reports=False)
    if _left_by_break(at):
        yield Exit(("break;",), 1.7, reports=False)


def _returned(function: Node) -> str:
    return str(function.data["type"]["qualType"].partition("(")[0].strip())
