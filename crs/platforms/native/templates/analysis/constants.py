"""What an expression comes to, and whether it may be evaluated twice."""

import re

from crs.platforms.native.templates.analysis.c_file import Function
from crs.platforms.native.templates.analysis.flow import NULLS, advanced, stores, stores_to
from crs.platforms.native.templates.analysis.sums import Sum, linear
from crs.platforms.native.templates.analysis.symbols import CProgram
from crs.platforms.native.templates.analysis.syntax import byte_length, expression


def folded(program: CProgram, function: Function, value: Sum, depth: int = 0) -> Sum:
    """A sum in its plainest terms, for comparing: no macros, and no locals that are set once."""

    def meaning(text: str) -> Sum:
        meant = _meaning(program, function, text) if depth < 5 else None
        return Sum.term(text) if meant is None else folded(program, function, meant, depth + 1)

    return value.map(meaning)


def _meaning(program: CProgram, function: Function, text: str) -> Sum | None:
    if literal := re.fullmatch(r'(sizeof|\w*strlen)\s*\(\s*"((?:\\.|[^"\\])*)"\s*\)', text):
        return Sum(constant=byte_length(literal[2]) + (literal[1] == "sizeof"))
    if sized := re.fullmatch(r"sizeof\s*\(?([^()]+?)\)?(\s*/\s*sizeof.*)?", text):
        of = program.type_of(function, sized[1])
        if of.is_array and of.levels[0] and (of.of_bytes or sized[2]):
            return linear(of.levels[0])
        width = of.width or program.named(sized[1]).width
        return Sum(constant=width) if width else None
    if text in function.variables:
        given = stores_to(function, text)
        given = [store for store in given if store.value.text not in NULLS] or given
        if len(given) != 1 or not given[0].value or text in function.parameters:
            return None
        value = linear(given[0].value)
        steady = not any(advanced(function, path) for path in value.paths)
        return value if steady and all(pure(program, name) for name in value.names) else None
    if text.isidentifier():
        if (macro := program.macro(text)) and macro.parameters is None and macro.body:
            return linear(macro.body)
        if (name := program.outer(text)).parent.kind == "enumerator" and name.parent["value"]:
            return linear(name.parent["value"])
    return None


def pure(program: CProgram, text: str) -> bool:
    """Whether an expression may be evaluated once more."""
    node = expression(text)
    if not node or node.find("update_expression", "assignment_expression"):
        return False
    for call in node.find("call_expression"):
        if call.bare is not call or re.fullmatch(r"str\w*len|str\w*spn|[nh]to\w+|abs", call.callee):
            continue
        if callee := program.function(call.callee):
            local = all(store.target in callee.variables for store in stores(callee))
            if not local or callee.calls:
                return False
        elif not (macro := program.macro(call.callee)) or re.search(r"\+\+|--|\+=", macro.body):
            return False
    return True
