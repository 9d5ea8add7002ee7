"""Takes apart the name of a function as a symbolizer prints it."""

import re

_LONGEST = 4000
_OPERATOR = re.compile(r"\boperator(?: (new|delete)(?:\[\])?|\(\)|[^\w\s(]{1,3})")
_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*")


def scopes(function: str) -> list[str]:
    """`io`, `File` and `read`, of `bool io::File<char>::read(int) const`."""
    text = function[:_LONGEST].replace("(anonymous namespace)::", "")
    depth, outside = 0, []
    for character in _OPERATOR.sub(lambda found: f"operator_{found[1] or ''}", text):
        depth += character in "<(["
        if not depth:
            outside.append(character)
        depth -= depth > 0 and character in ">)]"
    bare = re.sub(r" (?:const|volatile|&&?)(?!\w)", "", "".join(outside))
    # The compiler's copies have names such as f.part.0 and f.cold.
    return (bare.split() or [""])[-1].partition(".")[0].split("::")


def words(name: str) -> list[str]:
    """In lower case, whether underscores or capitals set them apart."""
    return [word.lower() for word in _WORD.findall(name)]
