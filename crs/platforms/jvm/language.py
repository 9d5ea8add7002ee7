"""Java."""

import re
from collections.abc import Callable, Iterator, Sequence

from crs.code.languages import Language
from crs.code.text import tokens
from crs.domain import Frame
from crs.platforms.jvm.templates.analysis.syntax import Node
from crs.platforms.jvm.templates.editing.merge_patches import merged

_IMPORT = re.compile(r"\s*import\s+(?:static\s+)?([\w.]+)\.(\w+|\*)\s*;")
_MEMBER = re.compile(r"(?:@ \w+ )*(?:private|protected|public|static) [^(=;]*?(\w+) [(=;]")


class _Java(Language):
    name = "java"
    grammar = Node.grammar
    suffixes = units = (".java",)
    functions = "[(method_declaration) (constructor_declaration)] @function"
    definitions = "[(class_declaration) (enum_declaration) (field_declaration)] @definition"
    rejections = "[(catch_clause) (throw_statement)] @rejection"
    entry = "fuzzerTestOneInput"
    fuzzer_hooks = re.compile(r"fuzzer(TestOneInput|Initialize|TearDown)")
    private = "private"
    memory_safe = True

    def may_hold(self, frame: Frame, read: Callable[[], bytes]) -> bool:
        """It must be of the frame's package, since a library may use the name too."""
        package = frame.module.rpartition(".")[0].encode()
        return not package or bool(re.search(rb"\bpackage\s+%s\s*;" % re.escape(package), read()))

    def is_import(self, code: str) -> bool:
        return bool(_IMPORT.match(code))

    def missing_imports(
        self, old: Sequence[str], head: Sequence[str], text: str
    ) -> Iterator[tuple[int, str]]:
        had, has = _imports(old), _imports(head)
        names = set(tokens(text))
        unknown = {name for name in names - set(tokens("\n".join(head))) if name[0].isupper()}
        unknown -= {name for _, name in had}
        for (package, name), line in had.items():
            present = (package, name) in has or (package, "*") in has
            if not present and (name in names or (name == "*" and unknown)):
                statement = old[line - 1].strip()
                yield _place(head, has, statement), statement

    def member_name(self, code: str) -> str | None:
        return member[1] if (member := _MEMBER.match(code)) else None

    def merge(self, base: str, ours: str, theirs: str, by_lines: Callable[[str], str]) -> str:
        return merged(base, ours, theirs, by_lines)


def _imports(code: Sequence[str]) -> dict[tuple[str, str], int]:
    found = ((_IMPORT.match(text), number) for number, text in enumerate(code, 1))
    return {(each[1], each[2]): number for each, number in found if each}


def _place(head: Sequence[str], has: dict[tuple[str, str], int], statement: str) -> int:
    later = (line for line in has.values() if head[line - 1].strip() > statement)
    package = (n for n, text in enumerate(head, 1) if text.lstrip().startswith("package "))
    return next(later, max(has.values(), default=next(package, 0)) + 1)


JAVA = _Java()
