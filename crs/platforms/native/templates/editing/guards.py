"""Keeping a statement from running: by failing, by leaving its loop, or by skipping it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crs.platforms.native.templates.analysis import flow
from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import LOOPS, Node
from crs.platforms.native.templates.editing.comparisons import Comparison, any_of
from crs.platforms.native.templates.editing.error_exits import Exit, exits
from crs.platforms.native.templates.editing.statements import also, only_if, operand_of
from crs.platforms.templating.fix import Change, Fix, fix


@dataclass(frozen=True)
class Danger:
    """A `node` that must not run while `unsafe` holds. `safe` is the opposite test."""

    node: Node
    unsafe: str
    safe: str
    last: Node | None = None
    null: str = ""

    @staticmethod
    def when(node: Node, tests: list[Comparison] | str, last: Node | None = None) -> "Danger":
        """From a condition, or from comparisons of which any is enough."""
        if isinstance(tests, str):
            return Danger(node, tests, f"!({tests})", last)
        safe = " && ".join(f"{left} {flow.OPPOSITE[op]} {right}" for left, op, right in tests)
        return Danger(node, any_of(tests), safe, last)


@dataclass(frozen=True)
class Remedy:
    """One way to avert a danger. `how` says in words what the code then does."""

    changes: tuple[Change, ...]
    how: str
    score: float


def guards(
    program: CProgram, function: Function, danger: Danger, why: str, score: float
) -> Iterator[Fix]:
    """A fix for each remedy of one danger. `$HOW` in `why` stands for what the code then does."""
    for remedy in remedies(program, function, [danger]):
        yield fix(remedy.changes, why.replace("$HOW", remedy.how), score * remedy.score)


def remedies(program: CProgram, function: Function, dangers: Sequence[Danger]) -> Iterator[Remedy]:
    """Each way of dealing with all of the dangers alike."""
    options = [dict(_options(program, function, danger)) for danger in dangers]
    for way, (_, score) in options[0].items():
        chosen = [own.get(way) or max(own.values(), key=lambda o: o[1]) for own in options if own]
        changes = tuple(change for own, _ in chosen for change in own)
        yield Remedy(changes, way.strip(), score)


def _options(
    program: CProgram, function: Function, danger: Danger
) -> Iterator[tuple[str, tuple[list[Change], float]]]:
    node, statement = danger.node, danger.node.statement
    operand = operand_of(node)
    in_header = (
        statement.kind in LOOPS and node is not statement and node not in statement["initializer"]
    )
    if operand and node is not statement:
        # Where the test leads to a failure, the danger should lead there too.
        leaves = flow.ends_in_jump(statement["consequence"])
        rejects = operand.parent.op == "||" or (
            leaves
            and operand.parent.op != "&&"
            and (operand.op in ("!=", "!") or bool(statement.inside(*LOOPS)))
        )
        if rejects and leaves and not in_header:
            yield "takes the failing branch", ([also(operand, danger.unsafe, "||")], 0.95)
        later = operand.role == "right"
        score = 1 if in_header or (later and not rejects) else 0.75
        yield "stops short", ([also(operand, danger.safe)], score)
        if in_header or (later and operand.parent.op == "&&"):
            return
    if in_header or not function.sees(danger.unsafe, statement):
        return
    ways = exits(program, function, statement, danger.unsafe)
    for number, way in enumerate(ways):
        way = way.without(danger.null)
        yield "fails" + " " * number, (way.guard(function, statement, danger.unsafe), way.score)
    loop = statement.inside(*LOOPS)
    if loop and statement.inside(*LOOPS, "switch_statement") is loop:
        changes = Exit(("break;",), 1).guard(function, statement, danger.unsafe)
        yield "leaves the loop", (changes, 0.7)
    if statement.kind == "expression_statement":
        run = [statement, (danger.last or node).statement]
        if run[1].parent is statement.parent and run[1].kind != "declaration":
            sets = statement.first.op == "=" and statement.first["left"].text in function.variables
            yield "skips it", (only_if(function, run, danger.safe), 0.25 if sets else 0.5)
