"""What the index needs to know of each language's grammar."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import tree_sitter_c
import tree_sitter_java
from tree_sitter import Language


@dataclass(frozen=True)
class Grammar:
    language: Language
    suffixes: tuple[str, ...]
    functions: str
    """A query that captures each function as `@function`."""
    definitions: str
    """A query that captures whatever else gives a name its meaning."""


C = Grammar(
    Language(tree_sitter_c.language()),
    (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".inc"),
    "(function_definition) @function",
    """[(type_definition) (preproc_def) (preproc_function_def) (enumerator)
        (struct_specifier body: (_)) (union_specifier body: (_)) (enum_specifier body: (_))
        (declaration)] @definition""",
)
JAVA = Grammar(
    Language(tree_sitter_java.language()),
    (".java",),
    "[(method_declaration) (constructor_declaration)] @function",
    "[(class_declaration) (enum_declaration) (field_declaration)] @definition",
)
GRAMMARS = (C, JAVA)


def grammar_of(path: str) -> Grammar | None:
    suffix = PurePosixPath(path.lower().removesuffix(".in")).suffix
    return next((grammar for grammar in GRAMMARS if suffix in grammar.suffixes), None)
