"""What the index needs to know of each language's grammar."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import tree_sitter_c
import tree_sitter_cpp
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
    (".c", ".h", ".inc"),
    "(function_definition) @function",
    """[(type_definition) (preproc_def) (preproc_function_def) (enumerator)
        (struct_specifier body: (_)) (union_specifier body: (_)) (enum_specifier body: (_))
        (declaration)] @definition""",
)
CPP = Grammar(
    Language(tree_sitter_cpp.language()),
    (".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp"),
    "(function_definition body: (_)) @function",
    """[(type_definition) (alias_declaration) (preproc_def) (preproc_function_def) (enumerator)
        (class_specifier body: (_)) (struct_specifier body: (_)) (union_specifier body: (_))
        (enum_specifier body: (_)) (declaration)] @definition""",
)
JAVA = Grammar(
    Language(tree_sitter_java.language()),
    (".java",),
    "[(method_declaration) (constructor_declaration)] @function",
    "[(class_declaration) (enum_declaration) (field_declaration)] @definition",
)
GRAMMARS = (C, CPP, JAVA)
_SHARED_SUFFIXES = (".h", ".inc")
_ONLY_CPP = re.compile(
    rb"""^[ \t]* (?: template \s*< | namespace (?:[ \t]+[\w:]+)? \s*\{ | (?:public|private): \s*$
                  | class [ \t]+ \w+ (?:[ \t]+\w+)? \s* (?: \{ | :\s*(?:public|private) ) )""",
    re.VERBOSE | re.MULTILINE,
)


def grammar_of(path: str, data: bytes = b"") -> Grammar | None:
    """C and C++ name their headers alike, so a header's `data` decides between them."""
    suffix = PurePosixPath(path.lower().removesuffix(".in")).suffix
    if suffix in _SHARED_SUFFIXES and _ONLY_CPP.search(data):
        return CPP
    return next((grammar for grammar in GRAMMARS if suffix in grammar.suffixes), None)
