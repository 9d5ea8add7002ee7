"""A guard against pickles in a stranger's workflow database.

Workflows are stored as JSON. But DBOS unpickles any row that says `py_pickle`, whatever serializer
it is given, and a pickle can run code only by naming a function or class.
"""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def pickles_refused() -> Iterator[None]:
    """Within it, no thread can load a pickle that names anything."""
    active = True

    def refuse(event: str, args: tuple[object, ...]) -> None:
        if event == "pickle.find_class" and active:
            raise pickle.UnpicklingError(f"a stored pickle names {args!r}")

    sys.addaudithook(refuse)  # It cannot be removed.
    try:
        yield
    finally:
        active = False
