"""The scoring server's rules for the form of a patch, which both our verifier and judge apply.

The server knows only C and Java. A project that is none of its challenges may change files in
any known language.
"""

import whatthepatch
from whatthepatch.exceptions import WhatThePatchException

from crs.domain import MAX_PATCH_CHARACTERS

SUFFIXES = (".c", ".h", ".in", ".java")
LANGUAGES = ("c", "java")


def may_be_patched(path: str, suffixes: tuple[str, ...] = SUFFIXES) -> bool:
    return path.lower().endswith(suffixes)


def has_other_endings(diff: str) -> bool:
    """Whether a diff would be admitted but for the endings of its files."""
    return bool(objection(diff)) and not objection(diff, ("",))


def objection(diff: str, suffixes: tuple[str, ...] = SUFFIXES) -> str | None:
    """Why the server would reject a diff before it tries to apply it."""
    if len(diff) > MAX_PATCH_CHARACTERS:
        return f"the patch has {len(diff)} characters, over the limit of {MAX_PATCH_CHARACTERS}"
    try:
        diff.encode()
        # The parser that the server uses, so that the two cannot disagree.
        headers = [file.header for file in whatthepatch.parse_patch(diff)]
    except UnicodeEncodeError:
        return "the patch is not valid UTF-8"
    except (WhatThePatchException, ValueError, IndexError, AttributeError, AssertionError) as error:
        return f"the patch cannot be parsed: {error}"
    if not headers or None in headers:
        return "the patch holds no diff that can be parsed"
    for header in headers:
        if header and header.old_path == "/dev/null":
            return f"the patch creates {header.new_path}, and only existing files may be changed"
        if header and not may_be_patched(header.old_path, suffixes):
            return f"{header.old_path} does not end in one of {', '.join(suffixes)}"
    return None
