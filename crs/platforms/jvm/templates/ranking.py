"""Every family's fixes for a finding, in the order in which they are worth a build."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.editing.imports_and_names import finished
from crs.platforms.jvm.templates.fixes import (
    class_loading,
    jndi_ssrf,
    ldap_xpath_injection,
    runtime_exceptions,
)
from crs.platforms.jvm.templates.fixes.command_injection import commands
from crs.platforms.jvm.templates.fixes.path_traversal import paths
from crs.platforms.jvm.templates.fixes.regex_injection import patterns
from crs.platforms.jvm.templates.fixes.script_injection import scripts
from crs.platforms.jvm.templates.fixes.sql_injection import sql
from crs.platforms.jvm.templates.fixes.stack_overflow import recursion
from crs.platforms.jvm.templates.fixes.weak_checks import missing_checks, weak_checks
from crs.platforms.templating.families import Family, joint, proposals
from crs.platforms.templating.fix import Fix

# By a pattern for the crash's kind. A harness's own finding may be about any of the sinks.
_OWN = "|security-issue"
FAMILIES: tuple[tuple[str, Family[CrashContext]], ...] = (
    (f"sql-{_OWN}", sql),
    (f"ldap-{_OWN}", ldap_xpath_injection.ldap),
    (f"xpath-{_OWN}", ldap_xpath_injection.xpath),
    (f"regular-expression|PatternSyntax{_OWN}", patterns),
    (f"file-path{_OWN}", paths),
    (f"os-command{_OWN}", commands),
    (f"script-engine|remote-code|os-command{_OWN}", scripts),
    ("remote-code", class_loading.deserialisation),
    ("remote-code", class_loading.reflection),
    ("load-arbitrary", class_loading.libraries),
    ("jndi", jndi_ssrf.lookups),
    ("request-forgery", jndi_ssrf.requests),
    ("injection|remote-|file-path|forgery|load-arb|security-issue", weak_checks),
    ("", missing_checks),
    ("IndexOutOfBounds", runtime_exceptions.indices),
    ("NullPointer", runtime_exceptions.nulls),
    ("ArithmeticException", runtime_exceptions.divisions),
    ("ClassCast", runtime_exceptions.casts),
    ("NumberFormat", runtime_exceptions.numbers),
    ("NegativeArraySize|out-of-memory", runtime_exceptions.sizes),
    ("integer-overflow", runtime_exceptions.overflows),
    ("stack-overflow", recursion),
)
# The weight of the same fix with each further way of failing.
_WAYS = (1, 0.62, 0.4)


def ranked(contexts: Sequence[CrashContext]) -> list[Fix]:
    """For several crashes of one bug: the best fix of each together, and then the rest."""
    lists = [own for own in map(_for_one, contexts) if own]
    found = [each for own in lists for each in own]
    if len(lists) > 1:
        best = [own[0] for own in lists]
        found.append(joint(best, max(each.score for each in best) * 1.1))
    found.sort(key=lambda each: -each.score)
    return [replace(each, changes=finished(each.changes)) for each in found]


def _for_one(context: CrashContext) -> list[Fix]:
    found: list[Fix] = []
    for kinds, family in FAMILIES if context.stack else ():
        for way, weight in enumerate(_WAYS) if re.search(kinds, context.crash.kind) else ():
            found += [each.times(weight) for each in proposals(family, replace(context, way=way))]
    return sorted(found, key=lambda each: -each.score)
