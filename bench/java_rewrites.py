"""Churn for Java: its methods, and the rewrites that differ from those of C."""

from collections.abc import Iterator
from functools import cached_property

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from bench import rewrites
from bench.footprint import WORD
from bench.rewrites import Rewrite, Site
from bench.syntax import Function, Macros, part, text

_PARSER = Parser(Language(tree_sitter_java.language()))
_LEAVES = ("identifier", "decimal_integer_literal", "character_literal", "null_literal")


class Method(Function):
    @cached_property
    def name(self) -> str:
        return "" if self.node.has_error else text(part(self.node, "name"))

    def plain(self, node: Node) -> bool:
        if node.type == "field_access":
            return self.plain(part(node, "object"))
        return node.type in _LEAVES


def methods(source: bytes, macros: Macros) -> list[Function]:
    def below(parent: Node) -> Iterator[Node]:
        for node in parent.named_children:
            if node.type != "method_declaration":
                yield from below(node)
            elif node.child_by_field_name("body"):
                yield node

    return [Method(node, macros) for node in below(_PARSER.parse(source).root_node)]


def _locals(method: Function) -> Iterator[tuple[Node, Node]]:
    """Each declaration of a single local that has a value, and its name."""
    for node in method.all("local_variable_declaration"):
        first, *others = node.children_by_field_name("declarator")
        if not others and first.child_by_field_name("value"):
            yield node, part(first, "name")


def _is_member(node: Node) -> bool:
    """Whether an identifier names a field or a method, or a case of a switch."""
    parent = node.parent
    if parent and parent.type in ("method_invocation", "method_declaration"):
        return parent.child_by_field_name("name") == node
    after_a_dot = node.prev_sibling and node.prev_sibling.type in (".", "::")
    return bool(after_a_dot or (parent and parent.type == "switch_label"))


def rename(method: Function, lines: list[str]) -> Iterator[Site]:
    words = WORD.findall(text(method.node))
    for declaration, name in _locals(method):
        old, scope = text(name), declaration.parent
        uses = [n for n in method.all("identifier") if text(n) == old and not _is_member(n)]
        # Outside the local's scope, the same word is a field.
        inside = scope and all(name.start_byte <= n.start_byte < scope.end_byte for n in uses)
        first, _, rest = rewrites.new_name(old).partition("_")
        new = first + rest.title()
        if new and inside and new not in words and not method.all("class_body"):
            yield Site([(n.start_byte, n.end_byte, new) for n in uses], old, (old, new))


def finalise(method: Function, lines: list[str]) -> Iterator[Site]:
    writes = method.all("assignment_expression", "update_expression")
    written = {text(node.named_children[0]) for node in writes}
    for declaration, name in _locals(method):
        if text(name) not in written and declaration.children[0].type != "modifiers":
            yield Site([(declaration.start_byte, declaration.start_byte, "final ")])


_SHARED = (rewrites.mirror, rewrites.step, rewrites.brace, rewrites.comment)
REWRITES = (
    Rewrite(rename, ("Rename {what} in {where}", "Use a clearer name in {where}"), single=True),
    Rewrite(finalise, ("Make locals final in {where}", "Simplify {where}")),
    *(rewrite for rewrite in rewrites.REWRITES if rewrite.sites in _SHARED),
)
