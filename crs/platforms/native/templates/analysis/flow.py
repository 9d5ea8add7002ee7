"""What is known at a point of a function: the values given, and the conditions passed."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from crs.platforms.native.templates.analysis.c_file import Function, declared
from crs.platforms.native.templates.analysis.sums import ONE, Sum, linear
from crs.platforms.native.templates.analysis.syntax import BLOCKS, JUMPS, LOOPS, NONE, Node

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
ORDER = ("<", "<=", ">", ">=")
NULLS = ("NULL", "0", "nullptr")


@dataclass(frozen=True)
class Assignment:
    """A change of `target`: to `value`, or by `step`, or in some way that is not followed."""

    node: Node
    target: str
    value: Node = NONE
    step: Sum | None = None


@lru_cache(maxsize=512)
def stores(function: Function) -> list[Assignment]:
    found = []
    for node in function.body.all:
        if node.kind == "init_declarator":
            found.append(Assignment(node, declared(node).text, node["value"]))
        elif node.kind == "update_expression":
            found.append(Assignment(node, node.first.bare.text, step=ONE * (node.op == "++" or -1)))
        elif node.kind == "assignment_expression":
            target, value = node["left"].bare.text, linear(node["right"])
            if node.op in ("+=", "-="):
                found.append(Assignment(node, target, step=value * (node.op == "+=" or -1)))
            elif node.op == "=" and value.factor(target) == 1:
                found.append(Assignment(node, target, step=value - Sum.term(target)))
            else:
                found.append(Assignment(node, target, node["right"] if node.op == "=" else NONE))
        elif (
            node.op == "&" and node.kind == "pointer_expression" and node.parent.role == "arguments"
        ):
            found.append(Assignment(node, node.first.bare.text))
    return found


@lru_cache(maxsize=8192)
def stores_to(function: Function, target: str) -> list[Assignment]:
    return [store for store in stores(function) if store.target == target]


def stores_in(function: Function, node: Node) -> list[Assignment]:
    return [store for store in stores(function) if store.node in node]


def changed_in(function: Function, node: Node) -> set[str]:
    return {store.target for store in stores_in(function, node)}


def values(function: Function, targets: Container[str]) -> list[Node]:
    """What is assigned to any of some variables."""
    return [store.value for store in stores(function) if store.target in targets]


def definitions(function: Function, target: str, at: Node) -> list[Assignment]:
    """The assignments that may have given `target` its value at a node, the latest first."""
    found = []
    for store in reversed(stores_to(function, target)):
        if store.value and store.node.end <= at.start and may_precede(store.node, at):
            found.append(store)
            if dominates(store.node, at):
                break
    return found


def target_of(function: Function, value: Node) -> str:
    """What a value is assigned to."""
    return next((store.target for store in stores(function) if store.value.bare is value), "")


def advanced(function: Function, target: str) -> bool:
    return any(
        not store.value or target in store.value.paths for store in stores_to(function, target)
    )


def between(function: Function, first: Node, second: Node) -> list[Assignment]:
    """The stores that may run after one node and before another."""
    return [
        store
        for store in stores(function)
        if first.end <= store.node.start
        and store.node.end <= second.start
        and may_precede(store.node, second)
    ]


def ends_in_jump(statement: Node) -> bool:
    if statement.kind in (*BLOCKS, "else_clause", "labeled_statement"):
        return ends_in_jump(statement.last)
    if statement.kind == "if_statement":
        return ends_in_jump(statement["consequence"]) and ends_in_jump(statement["alternative"])
    return statement.kind in JUMPS or statement.first.callee in ("exit", "abort", "longjmp")


def may_precede(first: Node, second: Node) -> bool:
    """False where the first is in a branch that the second cannot follow."""
    for node in first.upward():
        if second in node:
            break
        if node.role == "consequence" and second in node.parent["alternative"]:
            return False
        if node.role == "update" and second in node.parent:
            return False
        if (node.kind in BLOCKS or node.role == "consequence") and ends_in_jump(node):
            leaves = node.inside(*LOOPS, "switch_statement")
            last = node.statements[-1]
            if last.kind == "goto_statement" or (
                last.kind == "break_statement" and second not in leaves
            ):
                return last.kind != "goto_statement" or _past_label(last, second)
            return False
    return True


def _past_label(jump: Node, node: Node) -> bool:
    labels = node.inside("function_definition").find("labeled_statement")
    return any(
        each["label"].text == jump["label"].text and each.start < node.start for each in labels
    )


def dominates(first: Node, second: Node) -> bool:
    """Whether the first has run whenever the second does, `goto` aside."""
    for node in first.upward():
        if second in node:
            return first.start <= second.start
        if node.role in ("consequence", "alternative", "update") or node.kind == "case_statement":
            return False
        if node.role == "body" and node.parent.kind != "do_statement":
            return False
    return False


def conjuncts(condition: Node, holds: bool) -> Iterator[tuple[Node, bool]]:
    """The parts whose truth follows from that of a condition."""
    node = condition.bare
    if node.op == "!":
        yield from conjuncts(node.first, not holds)
    elif node.op == ("&&" if holds else "||"):
        yield from conjuncts(node["left"], holds)
        yield from conjuncts(node["right"], holds)
    elif node.callee.lower().endswith("likely") and node.arguments:
        yield from conjuncts(node.arguments[0], holds)
    elif node:
        yield node, holds


def conditions(at: Node) -> Iterator[tuple[Node, bool]]:
    """The tests that were passed on the way to a node, and how each came out, nearest first."""
    for node in at.upward():
        parent = node.parent
        if node.role == "right" and parent.op in ("&&", "||"):
            yield from conjuncts(parent["left"], parent.op == "&&")
        elif node.role in ("consequence", "alternative"):
            yield from conjuncts(parent["condition"], node.role == "consequence")
        elif node.role == "body" and parent.kind in ("for_statement", "while_statement"):
            yield from conjuncts(parent["condition"], True)
        elif parent.kind in BLOCKS:
            for earlier in reversed(parent.children[: parent.children.index(node)]):
                while earlier.kind == "if_statement" and ends_in_jump(earlier["consequence"]):
                    yield from conjuncts(earlier["condition"], False)
                    earlier = earlier["alternative"].first


def null_test(test: Node, holds: bool) -> tuple[str, bool]:
    """What a test compares with null, and whether that is then null."""
    if test.op in ("==", "!="):
        for one, other in ((test["left"], test["right"]), (test["right"], test["left"])):
            if other.bare.text in NULLS:
                return _tested(one.bare), holds == (test.op == "==")
    return _tested(test), not holds


def _tested(node: Node) -> str:
    return node["left"].text if node.kind == "assignment_expression" else node.text


def known_set(pointer: str, at: Node) -> bool:
    return any(null_test(*passed) == (pointer, False) for passed in conditions(at))


@dataclass(frozen=True)
class Fact:
    """A bound that holds: `excess <= 0`, because `test` came out as `holds`."""

    excess: Sum
    test: Node
    holds: bool


def fact_of(test: Node, holds: bool) -> Fact | None:
    if test.op not in OPPOSITE:
        return None
    op = test.op if holds else OPPOSITE[test.op]
    difference = linear(test["left"]) - linear(test["right"])
    if op == "!=" and test["right"].text == "0":
        return Fact(ONE - difference, test, holds)
    if op == "==" or (op == "!=" and not _counts(test["left"])):
        return None
    # A counter that is stopped on reaching its limit stays below it.
    excess = difference if op in ("<", "<=", "!=") else difference * -1
    return Fact(excess + (op in ("<", ">", "!=")), test, holds)


def _counts(node: Node) -> bool:
    steps = node.inside("function_definition").find("update_expression", "assignment_expression")
    name = node.bare.first.text if node.bare.kind == "update_expression" else node.bare.text
    return any(step.op in ("++", "+=") and step.first.text == name for step in steps)


@lru_cache(maxsize=1024)
def facts(function: Function, at: Node) -> list[Fact]:
    """The comparisons that hold at a node, in terms of the values there."""
    found = []
    for test, holds in [*conditions(at), *_corrections(at)]:
        if (fact := fact_of(test, holds)) and (now := carried(function, fact.excess, test, at)):
            found.append(replace(fact, excess=now))
    return found


def _corrections(at: Node) -> Iterator[tuple[Node, bool]]:
    """Tests whose branch makes them false, by clamping a value or growing a buffer."""
    for node in at.upward():
        for earlier in node.parent.statements if node.parent.kind in BLOCKS else ():
            if earlier.end <= node.start and earlier.kind in ("if_statement", "while_statement"):
                test = earlier["condition"].bare
                body = earlier["consequence"] or earlier["body"]
                changed = {each["left"].text for each in body.find("assignment_expression")}
                if changed & test.paths or re.search(r"grow|expand|resize|flush", body.text):
                    yield test, False


def carried(function: Function, value: Sum, first: Node, second: Node) -> Sum | None:
    """A sum at one node, in terms of the values at a later one. None if they are lost."""
    test = first.statement
    own_branch = test if first in test["condition"] and second not in test else NONE
    loops = [node for node in second.upward() if node.kind in LOOPS and first not in node]
    paths = value.paths
    if any(s.target in paths and s.node in loop for loop in loops for s in stores(function)):
        return None
    within = [s for s in stores(function) if s.node in first and s.step is not None]
    for store in [*within, *between(function, first, second)]:
        if store.target in paths and (store.node not in own_branch or store in within):
            if store.step is None or not value.factor(store.target):
                return None
            value = value.put(store.target, Sum.term(store.target) - store.step)
    return value
