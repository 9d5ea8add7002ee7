"""A function's own way of failing, learned from the exits that it has."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.allocation import RELEASE
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import JUMPS, LOOPS, NONE, Node, expression
from crs.platforms.native.templates.editing.statements import before, style_of
from crs.platforms.templating.fix import Change

FAILURE = re.compile(r"(?i)err|fail|inval|bad|corrupt|abort|nomem|too_?(big|l)|overflow|malformed")
_LOG = re.compile(r"(?i)log|printf|debug|trace|warn|perror|puts|assert")
_JUMPS_READ = 24
_MEMORY = re.compile(r"(?i)mem\b|memory|oom|alloc")
_SUCCESS = re.compile(r"(?i)true|\w*(ok|success|none|done)")


@dataclass(frozen=True)
class Exit:
    """Statements that end in a jump. `score` says how surely they are the way to fail."""

    lines: tuple[str, ...]
    score: float

    def without(self, pointer: str) -> "Exit":
        """For when a pointer is null, and so has nothing to release."""
        *lines, jump = self.lines
        kept = (line for line in lines if pointer not in expression(line.rstrip(";")).paths)
        return Exit((*kept, jump), self.score)

    def guard(self, function: Function, statement: Node, condition: str) -> list[Change]:
        return before(function, statement, style_of(function).block(condition, self.lines))


def exits(program: CProgram, function: Function, at: Node, about: str = "") -> list[Exit]:
    """Ways to give up just before a statement, best first. `about` is the condition."""
    found = [*_learned(function, at, about), _by_type(program, function, at)]
    found.sort(key=lambda each: -each.score)
    jumps: dict[str, Exit] = {}
    for each in found:
        jumps.setdefault(each.lines[-1], each)
    best, *others = jumps.values()
    weights = zip([best, *others], (1, 0.45), strict=False)
    return [Exit(each.lines, min(each.score, 1) * weight) for each, weight in weights]


def _learned(function: Function, at: Node, about: str) -> Iterator[Exit]:
    words = set(re.findall(r"[A-Za-z_]\w*", about))
    nearest = sorted(function.body.find(*JUMPS), key=lambda jump: abs(jump.start - at.start))
    for jump in nearest[:_JUMPS_READ]:
        branch = jump.parent if jump.parent.kind == "compound_statement" else jump
        if branch.role != "consequence" and branch.parent.kind != "else_clause":
            continue
        test = branch.inside("if_statement")["condition"]
        score = _failing(function, jump, branch, at)
        lines = [s.text for s in branch.statements[:-1] if _belongs(function, s, at, jump)]
        if not score or not function.sees(jump.text, at):
            continue
        value = jump.first.bare
        if value.text in function.variables and not any(value.text in line for line in lines):
            score *= 0.3
        if _MEMORY.search(branch.text.replace("free", "")):
            score *= 0.75
        if any(node.op in flow.ORDER for node in test.all):
            score *= 1.1
        score *= 1.1 if words & test.paths else 1
        distance = abs(jump.line - at.line)
        score *= 0.9 + 0.1 / (1 + distance / 10)
        if jump.kind in ("return_statement", "goto_statement"):
            done = branch.text if jump.kind == "return_statement" else _tail(function, jump)
            kept = " ".join(lines) + ("" if jump.kind == "return_statement" else done)
            lines = [*(r.text for r in held(function, at) if r.first.text not in kept), *lines]
        yield Exit((*lines, jump.text), score)


def _tail(function: Function, jump: Node) -> str:
    labels = function.body.find("labeled_statement")
    label = next((each for each in labels if each["label"].text == jump["label"].text), NONE)
    return function.source.code[label.start : function.end] if label else ""


def _failing(function: Function, jump: Node, branch: Node, at: Node) -> float:
    """How much a branch looks like a failure that could also be taken from `at`."""
    named = bool(FAILURE.search(branch.text))
    if jump.kind == "goto_statement":
        ahead = 0 < len(_tail(function, jump)) <= function.end - at.end
        return 0 if not ahead else 1.05 if named else 0.85
    if jump.kind != "return_statement":
        around = (*LOOPS, "switch_statement") if jump.kind == "break_statement" else LOOPS
        same = jump.inside(*around) is at.inside(*around)
        # A case that sets its result last fails by leaving early.
        case = jump.inside(*LOOPS, "case_statement")
        in_case = case.kind == "case_statement" and len(branch.statements) == 1 and at in case
        return 0.9 if same and (named or in_case) else 0
    value = jump.first.bare.text
    if not value:
        return 1 if named else 0.8
    if FAILURE.search(value) or re.fullmatch(r"-\s*\w+|NULL|(?i:false)", value):
        return 1
    if value == _last_value(function) and not named:
        return 0.4
    if _SUCCESS.fullmatch(value) or (jump.first.bare.paths and not value.isupper() and not named):
        return 0.2
    return 1 if named else 0.85


def _last_value(function: Function) -> str:
    returns = [s for s in function.body.statements if s.kind == "return_statement"]
    return returns[0].first.bare.text if returns else ""


def _belongs(function: Function, statement: Node, at: Node, jump: Node) -> bool:
    """Whether a statement of another failure's branch suits a failure at `at`."""
    inner = statement.first
    if statement.kind != "expression_statement" or not function.sees(statement.text, at):
        return False
    if _LOG.search(inner.callee) and not re.search(r"(?i)err", inner.callee.replace("perror", "")):
        return False
    if re.search(r"(?i)log|debug", inner.callee):
        return False
    if _is_release(inner):
        later = (s.node for a in inner.arguments for s in flow.stores_to(function, a.bare.text))
        if any(at.start <= node.start < jump.start for node in later):
            return False
        return _is_held(function, inner, at) or (
            "lock" not in inner.callee.lower() and not _released(function, inner, at)
        )
    unset = (statement.paths - {inner["left"].text}) & function.variables.keys()
    unset -= set(function.parameters)
    return all(any(s.node.start < at.start for s in flow.stores_to(function, n)) for n in unset)


def _is_release(call: Node) -> bool:
    return bool(RELEASE.search(call.callee) or "unlock" in call.callee.lower())


def _released(function: Function, release: Node, at: Node) -> bool:
    earlier = (call for call in function.calls_before(at) if call.text == release.text)
    return any(flow.dominates(call, at) for call in earlier)


def _is_held(function: Function, release: Node, at: Node) -> bool:
    if "unlock" in release.callee.lower():
        lock = re.sub(r"(?i)un(lock)", r"\1", release.text).lower()
        taken = [
            call
            for call in function.calls
            if call.text.lower() == lock
            or (
                re.search(r"(?i)(?<![nb])lock", call.callee)
                and f"&{release['arguments'].first.text}" in (a.text for a in call.arguments)
            )
        ]
    else:
        target = release.arguments[-1].bare.text if release.arguments else ""
        given = (
            flow.stores_to(function, target) if target.split("->")[0] in function.variables else []
        )
        taken = [s.node for s in given if s.value.bare.kind == "call_expression"]
        if target.split("->")[0] in function.parameters and not target.isidentifier():
            return False
    taken = [node for node in taken if node.end <= at.start and flow.may_precede(node, at)]
    return bool(taken) and not any(
        call.text == release.text
        and taken[-1].end <= call.start < at.start
        and flow.may_precede(call, at)
        for call in function.calls
    )


@lru_cache(maxsize=64)
def held(function: Function, at: Node) -> list[Node]:
    """The statements that release, further on, what the function holds at a node."""
    found: dict[str, Node] = {}
    for call in function.calls:
        statement = call.parent
        plain = statement.kind == "expression_statement" and _is_release(call)
        if plain and function.sees(call.text, at) and _is_held(function, call, at):
            handed_on = call.start < at.start and any(
                store.value.bare.text == call["arguments"].last.bare.text
                for store in flow.between(function, call, at)
            )
            if not handed_on:
                found.setdefault(call["arguments"].last.bare.text or call.text, statement)
    # Members go before the struct that holds them.
    return sorted(found.values(), key=lambda statement: "->" not in statement.text)


def _by_type(program: CProgram, function: Function, at: Node) -> Exit:
    """For a function that has no failure of its own to copy."""
    returns, style = program.returns(function), style_of(function)
    cleanup = tuple(statement.text for statement in held(function, at))
    if returns.levels:
        return Exit((*cleanup, f"return {style.null};"), 0.78)
    if returns.base == "void":
        return Exit((*cleanup, "return;"), 0.65)
    return Exit((*cleanup, f"return {failure_value(program, function)};"), 0.65)


def failure_value(program: CProgram, function: Function) -> str:
    """What a function returns when it fails, going by itself, its neighbours and its callers."""
    returns = program.returns(function)
    if returns.levels:
        return style_of(function).null
    last = _last_value(function)
    if last.lower() == "true" or returns.base in ("bool", "_Bool"):
        return "FALSE" if last == "TRUE" else "false"
    kin = [f for f in function.source.functions if f.head == function.head]
    kin = sorted(kin, key=lambda f: abs(f.start - function.start))[:12]
    for group in ([function], [f for f in kin if last.isupper() and _last_value(f) == last]):
        values = (r.first.bare.text for f in group for r in f.body.find("return_statement"))
        failures = Counter(
            v for v in values if re.fullmatch(r"-\w+", v) or (v.isupper() and FAILURE.search(v))
        )
        if failures:
            return failures.most_common(1)[0][0]
    constants = {r.first.text for r in function.body.find("return_statement")}
    if last == "0" and "1" in constants:
        return "1"
    for _, call in program.callers(function.name):
        use = call.wrapped.parent
        if use.op == "<" or use["right"].text == "-1":
            return "-1"
        if use.op == "!" and last != "0":
            return "0"
    return "-1" if last == "0" and returns.signed else "0"


def failed(program: CProgram, callee: Function, result: str) -> str:
    """The test of whether a call that gave `result` has failed."""
    value, last = failure_value(program, callee), _last_value(callee)
    if _SUCCESS.fullmatch(last) and last.isupper() and last != "TRUE":
        return f"{result} != {last}"
    if value.startswith("-"):
        return f"{result} < 0"
    return f"!{result}" if value.lower() in ("0", "false", "null") else f"{result} == {value}"
