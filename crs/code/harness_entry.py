"""A harness's entry point, told from library code that shares its file."""

import re

from crs.code.source_file import Function, SourceFile

LIBFUZZER_ENTRY = "LLVMFuzzerTestOneInput"

_DIRECTIVE = re.compile(r"\s*#\s*(if|el|endif)")
_SYSTEM_INCLUDE = re.compile(r"\s*#\s*include\s*<")


def entry_code(file: SourceFile) -> str:
    """The lines that serve only the fuzzer, with the system's headers. Empty if there is none."""
    if not (lines := _entry_lines(file)):
        return ""
    includes = (line for line in file.code if _SYSTEM_INCLUDE.match(line))
    return "\n".join(["", *includes, *(file.code[number - 1] for number in lines), ""])


def entry_functions(file: SourceFile) -> list[str]:
    """The code of each function that serves only the fuzzer."""
    lines = set(_entry_lines(file))
    return [file.body(function) for function in file.functions if function.first in lines]


def exported(file: SourceFile) -> list[str]:
    """The other functions that another file could call."""
    return [
        function.name
        for function in _others(file)
        if function.name != "main" and file.language
        if not re.search(rf"\b{file.language.private}\b", file.body(function).partition("(")[0])
    ]


def is_guarded(file: SourceFile) -> bool:
    """Whether the entry point is under an `#if` that leaves some function out."""
    return bool(_guarded_lines(file))


def has_other_use(file: SourceFile) -> bool:
    """Whether it has code that can run with no fuzzer."""
    names = {function.name for function in _others(file)}
    return bool(exported(file) or (names - {"main"} and ("main" in names or is_guarded(file))))


def _hooks(file: SourceFile) -> list[Function]:
    return [
        f for f in file.functions if file.language and file.language.fuzzer_hooks.fullmatch(f.name)
    ]


def _others(file: SourceFile) -> list[Function]:
    lines = set(_entry_lines(file))
    return [function for function in file.functions if function.first not in lines]


def _entry_lines(file: SourceFile) -> list[int]:
    hooks = (line for hook in _hooks(file) for line in range(hook.first, hook.last + 1))
    return sorted({*_guarded_lines(file), *hooks})


def _guarded_lines(file: SourceFile) -> range:
    """The innermost branch of an `#if` that holds the entry point and not every function."""
    if not (entry := file.language and file.function(file.language.entry)):
        return range(0)
    opened: list[int] = []
    for number, line in enumerate(file.code, 1):
        if not (directive := _DIRECTIVE.match(line)):
            continue
        if directive[1] != "if" and opened:
            branch = range(opened.pop() + 1, number)
            if entry.first in branch and entry.last in branch:
                whole = all(f.first in branch or f.name == "main" for f in file.functions)
                return range(0) if whole else branch
        if directive[1] != "endif":
            opened.append(number)
    return range(0)
