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


GRAMMARS = (
    Grammar(
        Language(tree_sitter_c.language()),
        (".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".inc"),
        "(function_definition) @function",
    ),
    Grammar(
        Language(tree_sitter_java.language()),
        (".java",),
        "[(method_declaration) (constructor_declaration)] @function",
    ),
)


def grammar_of(path: str) -> Grammar | None:
    suffix = PurePosixPath(path.lower().removesuffix(".in")).suffix
    return next((grammar for grammar in GRAMMARS if suffix in grammar.suffixes), None)
