"""Memory is read before it is set, so a variable or an allocation starts as zeros."""

from collections.abc import Iterator

from crs.platforms.native.clang import flow, scope
from crs.platforms.native.clang.allocators import size_in
from crs.platforms.native.editing.statements import replaced
from crs.platforms.native.templates.crash_context import CrashContext
from crs.platforms.templating.fix import Change, Fix

_ZEROING = {"malloc": "calloc", "kmalloc": "kzalloc", "kvmalloc": "kvzalloc", "vmalloc": "vzalloc"}


def _weight(context: CrashContext) -> float:
    """Without MemorySanitizer, an unset pointer shows as a wild address."""
    wild = context.crash.kind in ("SEGV", "bad-free")
    return 1 if context.is_unset else (0.4 if context.is_null else 0.9) * wild


def zero_variables(context: CrashContext) -> Iterator[Fix]:
    named = context.crash.variable
    for site in (*context.allocated[:1], *context.stack[:3]) if _weight(context) else ():
        for key, local in scope.locals_of(site.function).items():
            is_used = local.name == named if named else flow.uses(site.evaluated, key)
            if is_used and not {"init", "storageClass"} & local.data.keys():
                value = "0" if local.type.kind in ("integer", "pointer") else "{0}"
                change = Change(local.source, local.end, local.end, f" = {value}")
                score = _weight(context) * (1.2 if named else 0.7)
                yield context.fix([change], f"gives `{local.name}` a first value", score)


def zero_allocations(context: CrashContext) -> Iterator[Fix]:
    """The one that the report names, or that of a struct which the faulting code reads."""
    read = (each for site in context.stack[:3] for each in site.evaluated.find("MemberExpr"))
    records = {flow.record_of(each, each[0].bare.type) for each in read}
    for place, value, node in context.assignments if _weight(context) else ():
        call = value.uncast
        is_named = any(node in site.evaluated for site in context.allocated)
        is_read = flow.record_of(place, place.type) in records
        if call.callee in _ZEROING and (is_named or is_read) and (size := size_in(call)):
            if not (call[0].is_written and size.is_written):
                continue
            changes = [replaced(call[0], _ZEROING[call.callee])]
            changes += [replaced(size, f"1, {size.text}")] * (call.callee == "malloc")
            how = f"zeroes the allocation on line {node.line}"
            yield context.fix(changes, how, _weight(context) * (1.1 if is_named else 0.9))


FAMILIES = (zero_variables, zero_allocations)
