"""C and C++."""

import re

import tree_sitter
import tree_sitter_c
import tree_sitter_cpp

from crs.code.harness_entry import LIBFUZZER_ENTRY
from crs.code.languages import Language, suffix_of

_SHARED_SUFFIXES = (".h", ".inc")
_ONLY_CPP = re.compile(
    rb"""^[ \t]* (?: template \s*< | namespace (?:[ \t]+[\w:]+)? \s*\{ | (?:public|private): \s*$
                  | class [ \t]+ \w+ (?:[ \t]+\w+)? \s* (?: \{ | :\s*(?:public|private) ) )""",
    re.VERBOSE | re.MULTILINE,
)


class _C(Language):
    name = "c"
    grammar = tree_sitter.Language(tree_sitter_c.language())
    suffixes: tuple[str, ...] = (".c", *_SHARED_SUFFIXES)
    units: tuple[str, ...] = (".c",)
    functions = "(function_definition) @function"
    definitions = """[(type_definition) (preproc_def) (preproc_function_def) (enumerator)
        (struct_specifier body: (_)) (union_specifier body: (_)) (enum_specifier body: (_))
        (declaration)] @definition"""
    entry = LIBFUZZER_ENTRY
    fuzzer_hooks = re.compile(r"LLVMFuzzer\w+")


class _Cpp(_C):
    name = "cpp"
    grammar = tree_sitter.Language(tree_sitter_cpp.language())
    units = (".cc", ".cpp", ".cxx")
    suffixes = (*units, ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp")
    functions = "(function_definition body: (_)) @function"
    definitions = """[(type_definition) (alias_declaration) (preproc_def) (preproc_function_def)
        (enumerator) (class_specifier body: (_)) (struct_specifier body: (_))
        (union_specifier body: (_)) (enum_specifier body: (_)) (declaration)] @definition"""

    def claims(self, path: str, data: bytes = b"") -> bool:
        """C and C++ name their headers alike, so a header's `data` decides between them."""
        if suffix_of(path) in _SHARED_SUFFIXES:
            return bool(_ONLY_CPP.search(data))
        return super().claims(path)


C, CPP = _C(), _Cpp()
