"""A buffer that is sized for its data gets too little, or grows too late."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import only_passes_on, size_in
from crs.platforms.native.clang.expressions import SUM, expression
from crs.platforms.native.clang.syntax_tree import ORDERINGS, Node
from crs.platforms.native.editing.statements import replaced
from crs.platforms.native.templates.bounds import accesses
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import Change, Fix


def _size(context: CrashContext) -> Node | None:
    """That of the allocation which is overrun."""
    sizes = (size_in(site.evaluated) for site in context.allocated if context.is_overrun)
    return next((each for each in sizes if each and not only_passes_on(each)), None)


def enlarge(context: CrashContext) -> Iterator[Fix]:
    """By the one element that is missing, by an element's size, or to what is copied."""
    crash, size = context.crash, _size(context)
    if not (size and crash.access == "write" and (old := expression(size))):
        return
    ideas = {}
    if not old.is_constant and (crash.size or 0) == 1:
        ideas[f"{old.operand(SUM)} + 1"] = 1.05
    for access, _ in accesses(context):
        if access.node not in scope.function_of(size):
            continue
        count = access.count if old.is_constant and not access.index else None
        if count and count.paths and scope.can_read(count.variables, size):
            need, least = count.operand(SUM), old.operand(SUM)
            ideas[f"{need} > {least} ? {need} : {least}"] = 0.8
        if (
            not access.count
            and (crash.size or 0) > 1
            and "sizeof" not in (size.parent or size).text
        ):
            ideas[f"{old.operand(SUM + 1)} * sizeof(*{access.base.text})"] = 1.15
    for text, score in ideas.items():
        yield context.fix([replaced(size, text)], f"allocates `{text}` for `{old.text}`", score)


def round_up(context: CrashContext) -> Iterator[Fix]:
    size = _size(context)
    given = (
        [a.value for use in size.find("DeclRefExpr") for a in flow.definitions(use)] if size else []
    )
    for part in filter(None, [size, *given]):
        for quotient in (n for n in part.all if n.op == "/" and n[1].text.isdigit()):
            if value := expression(quotient[0]):
                text = f"({value.operand(SUM)} + {int(quotient[1].text) - 1})"
                how = f"rounds `{quotient.text}` up"
                yield context.fix([replaced(quotient[0], text)], how, 1.15)


def grow_enough(context: CrashContext) -> Iterator[Fix]:
    """The test for growing leaves out what is then written, or one step of growth is too small."""
    for access, weight in accesses(context) if _size(context) else ():
        for test in (s for s in scope.preceding_statements(access.node) if s.kind == "IfStmt"):
            condition = scope.condition_of(test).bare
            stores = (a for a in flow.assignments(scope.function_of(test)) if a.node in test)
            grows = any(a.value.uncast.callee and access.base.text in a.value.text for a in stores)
            if not (grows and condition.op in ORDERINGS and access.count):
                continue
            need = condition[0] if condition.op[0] == ">" else condition[1]
            if access.count.text not in need.text:
                text = f"{need.text} + {access.count.operand(SUM)}"
                yield context.fix(
                    [replaced(need, text)], f"grows if `{text}` does not fit", 1.3 * weight
                )
            elif not test.data.get("hasElse") and test.text.startswith("if"):
                change = Change(test.source, test.start, test.start + 2, "while")
                yield context.fix([change], "grows the buffer until the data fits", 1.2 * weight)


FAMILIES = (enlarge, round_up, grow_enough)
