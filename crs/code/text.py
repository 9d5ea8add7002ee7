"""Source text in any encoding, with any line ending, kept byte for byte."""

import re

# C++ adds raw strings, and numbers such as 1'000 in which a quote opens nothing.
_LITERAL = r"""(?<=\bR)"(?P<fence>[^\s()\\"]{0,16})\(.*?\)(?P=fence)"
      | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' """
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LEXEME = re.compile(
    rf"""(?P<comment>{_COMMENT}) | {_LITERAL}
      | [A-Za-z_]\w* | \d[\w.]*(?:'\w[\w.]*)* | ->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]= | \S""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_OR_LITERAL = re.compile(rf"{_COMMENT} | {_LITERAL}", re.VERBOSE | re.DOTALL)
_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """break case char const continue default do double else enum float for goto if int long
        new NULL null return short signed size_t sizeof static struct switch throw unsigned void
        while""",
    )
)


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def printable(text: str) -> str:
    """Text that can be stored and shown, with a mark for each byte that was not UTF-8."""
    return encode(text).decode(errors="replace")


def split_lines(text: str) -> list[str]:
    """Lines with their ends, as git counts them: `str.splitlines` also splits at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def without_comments(text: str) -> str:
    """The same lines, with each comment blanked."""
    return _COMMENT_OR_LITERAL.sub(
        lambda m: " " + "\n" * m[0].count("\n") if m[0][0] == "/" else m[0], text
    )


def tokens(text: str) -> list[str]:
    """The tokens of C-like code. It needs no grammar, so it also serves for a fragment."""
    return [m[0] for m in _LEXEME.finditer(text) if not m["comment"]]


def squeeze(line: str) -> str:
    """A line without its spacing, to compare across a change of layout."""
    return "".join(line.split())


def is_name(token: str) -> bool:
    return token.isidentifier() and token not in _KEYWORDS


def shape(line: str) -> list[str]:
    """A line's tokens with the names masked, to compare across a rename."""
    return ["_" if is_name(token) else token for token in tokens(line)]
