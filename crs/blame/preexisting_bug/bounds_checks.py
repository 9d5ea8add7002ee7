"""The checks that keep a line's operands small or non-null, as far as its function's text shows."""

import re

from crs.code.source_file import SourceFile
from crs.code.text import is_name, tokens

_NULL = "(?:NULL|null|nullptr)"
# On a clause's tokens with spaces between them. `@` stands for an operand.
_TOO_LARGE_OR_NULL = rf"(?:^| )@ (?:>=? |== {_NULL})| <=? @$|^! @$"
_SMALL_OR_SET = rf"(?:^| )@ (?:<=? |!= {_NULL})| >=? @$"


def bounds_at(file: SourceFile, line: int) -> set[str]:
    """The clauses, of conditions on the way to a line, that limit a name which it uses."""
    function = file.function_at(line)
    if function is None:
        return set()
    operands = set(filter(is_name, tokens(file.code[line - 1])))
    before = [b for b in file.branches if function.first <= b.condition.start <= line]
    aside = [b for b in before if line not in b.arm]
    found, seen = set(), set()
    for branch in before:
        condition = branch.condition
        skipped = any(condition.start in b.arm and b.condition != condition for b in aside)
        if skipped or condition in seen:
            continue
        seen.add(condition)  # Its first arm is the one taken when it holds.
        pattern = _SMALL_OR_SET if line in branch.arm else _TOO_LARGE_OR_NULL
        code = " ".join(tokens("\n".join(file.code[condition.start - 1 : condition.stop - 1])))
        for clause in re.split(r"&&|\|\||[;{]|\b(?:if|while|return|goto|break)\b", code):
            words = [word for word in clause.split() if word not in "()"]
            for name in operands.intersection(words):
                if re.search(pattern, " ".join("@" if word == name else word for word in words)):
                    found.add(" ".join(words))
    return found
