"""Sums of C expressions, so that a size can be compared with what is written into it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from crs.platforms.native.templates.analysis.syntax import Node, expression, rename, tight

_SIZEOF = r"sizeof\s*(?:\((?:[^()]|\([^()]*\))*\)|\*?\s*[\w.>-]+)"
_FACTOR = re.compile(rf"(.+?)\s*\*\s*{_SIZEOF}|{_SIZEOF}\s*\*\s*(.+)|{_SIZEOF}")


@dataclass(frozen=True)
class Sum:
    """Terms, each a text and its factor, plus a constant."""

    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    @staticmethod
    def term(text: str) -> "Sum":
        return Sum(((text, 1),))

    def __add__(self, other: "Sum | int") -> "Sum":
        if isinstance(other, int):
            return Sum(self.terms, self.constant + other)
        factors = dict(self.terms)
        for text, factor in other.terms:
            factors[text] = factors.get(text, 0) + factor
        terms = tuple(term for term in factors.items() if term[1])
        return Sum(terms, self.constant + other.constant)

    def __mul__(self, by: int) -> "Sum":
        return Sum(tuple((text, n * by) for text, n in self.terms if by), self.constant * by)

    def __sub__(self, other: "Sum | int") -> "Sum":
        return self + other * -1

    def __str__(self) -> str:
        alone = len(self.terms) == 1 and self.terms[0][1] == 1 and not self.constant
        parts = [
            ("- " if n < 0 else "+ ")
            + (f"{abs(n)} * {tight(text)}" if abs(n) > 1 else text if alone else _summand(text))
            for text, n in self.terms
        ]
        if self.constant or not parts:
            parts.append(f"{'-' if self.constant < 0 else '+'} {abs(self.constant)}")
        return " ".join(sorted(parts, key=lambda part: part[0] == "-")).removeprefix("+ ")

    @property
    def number(self) -> int | None:
        return None if self.terms else self.constant

    @property
    def names(self) -> list[str]:
        return [text for text, _ in self.terms]

    @property
    def added(self) -> list[str]:
        return [text for text, factor in self.terms if factor > 0]

    @property
    def paths(self) -> set[str]:
        return {path for text in self.names for path in expression(text).paths}

    def factor(self, text: str) -> int:
        return dict(self.terms).get(text, 0)

    def only(self, texts: Iterable[str]) -> "Sum":
        wanted = set(texts)
        return Sum(tuple(term for term in self.terms if term[0] in wanted))

    def map(self, change: Callable[[str], "Sum"]) -> "Sum":
        return sum((change(text) * n for text, n in self.terms), Sum(constant=self.constant))

    def put(self, text: str, value: "Sum") -> "Sum":
        return self.map(lambda name: value if name == text else Sum.term(name))

    def renamed(self, names: dict[str, str]) -> "Sum":
        return self.map(lambda text: linear(rename(text, names)))

    @property
    def in_elements(self) -> "Sum | None":
        """A count of bytes without its `sizeof` factor, if every term has one."""
        factors = {text: _FACTOR.fullmatch(text) for text in self.names}
        counts = {text: linear(m[1] or m[2] or "1") for text, m in factors.items() if m}
        whole = counts and len(counts) == len(factors) and not self.constant
        return self.map(counts.__getitem__) if whole else None


ZERO, ONE = Sum(), Sum(constant=1)


def linear(of: Node | str) -> Sum:
    """An expression's value. That of `n++` is `n`."""
    node = (expression(of) if isinstance(of, str) else of).bare
    if not node:
        return Sum.term(of) if isinstance(of, str) else ZERO
    if node.kind == "number_literal" and (digits := re.fullmatch(r"(-?\w+?)[uUlL]*", node.text)):
        try:
            return Sum(constant=int(re.sub(r"^0(?=\d)", "0o", digits[1]), 0))
        except ValueError:
            return Sum.term(node.text)
    if node.kind == "update_expression":
        before = node.text.startswith(node.op)
        return linear(node.first) + (0 if not before else 1 if node.op == "++" else -1)
    if node.kind == "assignment_expression" and node.op == "=":
        return linear(node["right"])
    if node.kind == "unary_expression" and node.op == "-":
        return linear(node.first) * -1
    if node.kind == "binary_expression" and node.op in ("+", "-", "*"):
        left, right = linear(node["left"]), linear(node["right"])
        if node.op != "*":
            return left + right if node.op == "+" else left - right
        if not (left.terms and right.terms):
            return left * right.constant if left.terms else right * left.constant
    outer = node.wrapped
    if outer.kind == "cast_expression" and re.search(r"char|8|short|16", outer["type"].text):
        # A narrowing cast changes the value.
        return Sum.term(node.text if "*" in outer["type"].text else outer.text)
    return Sum.term(node.text)


def _summand(text: str) -> str:
    return text if expression(text).op in ("*", "/", "%") else tight(text)
