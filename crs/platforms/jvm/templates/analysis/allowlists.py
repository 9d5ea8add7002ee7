"""What the project's code, documents and tests name, from which lists of the allowed are made."""

import re
from collections.abc import Iterable

from crs.platforms.jvm.templates.analysis.crash_context import CrashContext
from crs.platforms.jvm.templates.analysis.flow import is_constant
from crs.platforms.jvm.templates.analysis.symbols import JavaFile, declared_type, fields_around
from crs.platforms.jvm.templates.analysis.syntax import QUOTED, Node, quoted, simple

_TABLE = re.compile(
    r"(?is)create\s+(?:\w+\s+)?table\s+(?:if\s+not\s+exists\s+)?(\w+)\s*\((.*?)(?:;|\Z)"
)
_CONSTRAINTS = {"primary", "foreign", "unique", "constraint", "check", "key", "index"}


def prose(context: CrashContext) -> str:
    """The comments of the files at fault, the commit's message, and the documents on them."""
    documents = (text for path, text in _related(context) if not path.endswith(".java"))
    return "\n".join(
        [*(unit.comments for unit in _near(context)), context.commit_message, *documents]
    )


def literals(context: CrashContext, *, tests: bool) -> list[str]:
    """The strings of the files at fault, or else of the tests of those."""
    if not tests:
        return [
            s.literal_value for unit in _near(context) for s in unit.root.find("string_literal")
        ]
    texts = (text for path, text in _related(context) if path.endswith(".java"))
    return [found[1:-1] for text in texts for found in re.findall(QUOTED, text)]


def _near(context: CrashContext) -> list[JavaFile]:
    inner = [site.unit for site in context.stack[:3]]
    return [unit for unit in context.units if unit in inner or unit.path in context.guilty]


def _related(context: CrashContext) -> list[tuple[str, str]]:
    names = [unit.path.rpartition("/")[2].removesuffix(".java") for unit in context.units]
    mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
    return [
        (path, text)
        for path, text in context.documents.items()
        if path in context.guilty or mention.search(text) or "readme" in path.lower()
    ]


def own_lists(near: Node, names: str) -> list[str]:
    """Tests for `$V` being in a constant of the class, such as `ALLOWED_HOSTS`."""
    found = []
    for field in fields_around(near):
        name, type_ = field.name, simple(declared_type(field))
        denies = re.search(r"(?i)den[iy]|block|black|forbid|ban|unsafe|disallow", name)
        if denies or not re.search(rf"(?i)allow|permit|white|trust|known|supported|{names}", name):
            continue
        if re.fullmatch(r"\w*(Set|List|Collection)", type_) and "String" in field.parent.text:
            found.append(f"{name}.contains($V)")
        elif type_.endswith("Map") and re.search(r"String\s*>", declared_type(field)):
            found.append(f"{name}.containsValue($V)")
        elif type_ == "String[]" and is_constant(field):
            found.append(f"java.util.Arrays.asList({name}).contains($V)")
    return found


def listing(words: Iterable[str]) -> str:
    return f"java.util.Arrays.asList({', '.join(map(quoted, sorted(set(words))))})"


def _schema(texts: Iterable[str]) -> dict[str, set[str]]:
    schema: dict[str, set[str]] = {}
    for text in texts:
        if re.search(r"(?i)create\s", text):
            for table in _TABLE.finditer(re.sub(r'"\s*\+\s*"|\\n', " ", text)):
                parts = re.sub(r"\([^()]*\)", "", table[2]).partition(")")[0].split(",")
                names = {name.lower() for part in parts for name in re.findall(r"\w+", part)[:1]}
                schema.setdefault(table[1].lower(), set()).update(names - _CONSTRAINTS)
    return schema


def tables(context: CrashContext) -> list[str]:
    """Only those of the code itself: a library's tests make up their own."""
    return sorted(_schema(unit.text for unit in context.program.units.values()))


def columns(context: CrashContext, statement: str) -> list[str]:
    """Those of the tables that a statement names, with the aliases that it gives."""
    code = (unit.text for unit in context.program.units.values())
    schema = _schema([*code, *context.documents.values(), context.harness])
    words = set(re.findall(r"\w+", statement.lower()))
    found = {column for table in words & set(schema) for column in schema[table]}
    return sorted(found and found | set(re.findall(r"\bas\s+(\w+)", statement.lower())))
